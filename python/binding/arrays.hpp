#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <optional>
#include <span>

#include "lib/base/error.hpp"

namespace foster::python {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Throws InputError unless the array has this many columns, and this many rows if that is given.
inline void require_shape(const py::array& array, std::optional<py::ssize_t> rows, py::ssize_t columns,
                          const char* what) {
  if (array.ndim() == 2 && array.shape(0) == rows.value_or(array.shape(0)) && array.shape(1) == columns) return;
  throw InputError("{} must have the shape ({}, {}), not {}", what, rows ? std::to_string(*rows) : "n", columns,
                   std::string(py::str(array.attr("shape"))));
}

template <class T>
std::span<const T> row_of(const Array<T>& array, py::ssize_t row) {
  return {array.data(row), std::size_t(array.shape(1))};
}

template <class T>
std::span<T> row_to_fill(Array<T>& array, py::ssize_t row) {
  return {array.mutable_data(row), std::size_t(array.shape(1))};
}

}  // namespace foster::python
