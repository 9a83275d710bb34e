// The Vulkan loader, except that a wait gives the result in SQUALL_TEST_WAIT_RESULT, while that is set.
#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>

extern "C" int vkWaitForFences(void* device, uint32_t count, const void* fences, uint32_t all, uint64_t timeout) {
  const auto original = reinterpret_cast<decltype(&vkWaitForFences)>(dlsym(RTLD_NEXT, __func__));
  const int result = original(device, count, fences, all, timeout);
  const char* forced = std::getenv("SQUALL_TEST_WAIT_RESULT");
  return forced ? std::atoi(forced) : result;
}
