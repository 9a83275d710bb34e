/* What a plug-in exports, so that the CUDA driver can call a vendor's library between its own launches. It is C, since
 * the two may come from different compilers. provider.h implements it for C++ classes.
 *
 * The device's context is current in every call. Calls for one device never overlap, but come from either of two
 * threads.
 */
#pragma once

#include <stddef.h>

#define SQUALL_PLUGIN_VERSION 1

typedef enum {
  SQUALL_OK,
  SQUALL_FAILED,
  /* The vendor's library did not load. */
  SQUALL_MISSING,
  /* From `plan` only. The routine's definition is compiled in its place. */
  SQUALL_UNSUPPORTED,
  SQUALL_OUT_OF_MEMORY
} SquallStatus;

typedef struct {
  /* The CUstream that all work goes onto. */
  void* stream;
  /* cuMemcpyDtoDAsync */
  int (*copy)(unsigned long long to, unsigned long long from, size_t bytes, void* stream);
} SquallHost;

typedef struct {
  const char* name;
  /* Null for a number. A boolean is 0 or 1. */
  const char* text;
  double number;
} SquallSetting;

typedef struct {
  /* Device addresses, each a multiple of the setting `alignment`. */
  void* const* arrays;
  const double* scalars;
  /* Other calls use it too, so it keeps nothing. */
  void* workspace;
} SquallArguments;

typedef struct {
  int version;
  /* Once for each device. `paths` are the files to try for the vendor's library. */
  SquallStatus (*open)(const char* const* paths, size_t count, SquallHost host, void** session);
  /* After all its plans have been released. */
  void (*close)(void* session);
  SquallStatus (*plan)(void* session, const char* entry, const SquallSetting* settings, size_t count, void** plan,
                       size_t* workspaceBytes);
  void (*release)(void* plan);
  /* Must neither wait nor allocate, since the stream may be being captured. */
  SquallStatus (*enqueue)(void* plan, SquallArguments arguments);
  /* Why this thread's last call failed. */
  const char* (*lastError)(void);
} SquallPlugin;

/* The plug-in exports a function of this type, named squallPlugin. */
typedef const SquallPlugin* SquallPluginEntry(void);
