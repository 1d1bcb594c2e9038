#pragma once

#include <string>

namespace foster::bench {

// Each measures something and gives its Markdown. A brief run takes the smallest cases, only to show that it works.

std::string criss_cross_section(bool brief);
std::string commands_section(bool brief);
std::string methods_section(bool brief);
std::string kernels_section(bool brief);
std::string learning_section(bool brief);
std::string interfaces_section(bool brief);

}  // namespace foster::bench
