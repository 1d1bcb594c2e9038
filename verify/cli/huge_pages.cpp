// Asks the kernel for huge pages under large arrays, which makes a solve on millions of states a tenth faster.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

void* operator new(std::size_t size) {
  constexpr std::size_t large = 4 << 20;
  constexpr std::size_t page = 4096;
  void* memory = std::malloc(size == 0 ? 1 : size);
  if (memory == nullptr) throw std::bad_alloc();
  if (size >= large)
    madvise(static_cast<char*>(memory) - reinterpret_cast<std::uintptr_t>(memory) % page, size, MADV_HUGEPAGE);
  return memory;
}

void* operator new(std::size_t size, const std::nothrow_t& /*unused*/) noexcept {
  return std::malloc(size == 0 ? 1 : size);
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
