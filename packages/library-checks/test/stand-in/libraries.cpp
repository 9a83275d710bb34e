// One file stands in for all five libraries, since most of the time to compile it goes on their shared headers.
#include "blas.h"
#include "dnn-graphs.h"
#include "fourier.h"
#include "sparse.h"
