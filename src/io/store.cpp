#include "morphvq/io/store.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <mutex>
#include <numeric>
#include <system_error>
#include <utility>

#include "morphvq/base/error.hpp"
#include "morphvq/base/finite.hpp"

namespace morphvq {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// HDF5's own account of a failed call.
class Hdf5Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// HDF5 buries the system's cause among times, addresses and descriptors.
std::string in_plain_words(std::string cause) {
  constexpr std::string_view label = "errno = ";
  if (const std::size_t place = cause.find(label); place != std::string::npos) {
    return std::generic_category().message(std::stoi(cause.substr(place + label.size())));
  }
  std::erase(cause, '\n');
  return cause;
}

/// Passes on what a call returned, unless that means failure.
template <class Result>
Result checked(Result result) {
  if (result >= 0) return result;
  std::string cause = "HDF5 gives no cause";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw Hdf5Failure(in_plain_words(cause));
}

/// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  [[nodiscard]] hid_t id() const { return id_; }
  /// Where closing writes, and may fail.
  void close() { checked(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

/// Held during every use of HDF5, which is not thread-safe in most builds.
std::unique_lock<std::mutex> lock_hdf5() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  H5dont_atexit();  // Its clean-up crashes on a file that a full disk kept from closing.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Thread-safe builds keep this for each thread.
  return lock;
}

template <class Body>
auto writing(const std::filesystem::path& file, std::string_view what, const Body& body) {
  const auto lock = lock_hdf5();
  try {
    return body();
  } catch (const Hdf5Failure& failure) {
    throw std::runtime_error(
        fmt::format("{}: cannot write {} ({}). Check free space and permissions.", file.string(),
                    what, failure.what()));
  }
}

template <class Body>
auto reading(const std::filesystem::path& file, std::string_view what, const Body& body) {
  const auto lock = lock_hdf5();
  try {
    return body();
  } catch (const Hdf5Failure& failure) {
    throw InputError(fmt::format(
        "{}: cannot read {} ({}). The file is missing, damaged or not from this version of "
        "morphvq: restore it, or remove it and repeat `morphvq run`.",
        file.string(), what, failure.what()));
  }
}

/// Cluster file systems often refuse locks, and no file is read while it is being written.
/// The format of HDF5 1.8 has checksums on its metadata, so that damage is noticed.
Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(access.id(), false, true));
  checked(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  checked(H5Pset_cache(access.id(), 0, 0, 0, 0));  // Datasets are written and read whole.
  return access;
}

Handle without_timestamps(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  checked(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Handle utf8_links() {
  Handle properties(H5Pcreate(H5P_LINK_CREATE));
  checked(H5Pset_char_encoding(properties.id(), H5T_CSET_UTF8));
  return properties;
}

/// "a" and "a/b", for "a/b/c".
std::vector<std::string> groups_above(const std::string& name) {
  std::vector<std::string> groups;
  for (auto end = name.find('/', 1); end != std::string::npos; end = name.find('/', end + 1)) {
    groups.push_back(name.substr(0, end));
  }
  return groups;
}

bool link_exists(hid_t file, const std::string& name) {
  return checked(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0;
}

/// Puts every value under a checksum: that of the dataset's header if it fits there, and otherwise
/// one for each chunk of rows.
Handle checksummed_layout(std::vector<hsize_t> extents, hid_t type) {
  constexpr hsize_t most_header_bytes = 60'000;
  constexpr hsize_t chunk_bytes = 1U << 20U;
  Handle properties = without_timestamps(H5P_DATASET_CREATE);
  const hsize_t bytes = std::accumulate(extents.begin(), extents.end(), hsize_t{H5Tget_size(type)},
                                        std::multiplies<>());
  if (bytes <= most_header_bytes) {
    checked(H5Pset_layout(properties.id(), H5D_COMPACT));
  } else if (!extents.empty()) {  // HDF5 cannot chunk one long string.
    const hsize_t chunks = 1 + bytes / chunk_bytes;
    extents[0] = (extents[0] + chunks - 1) / chunks;
    checked(H5Pset_chunk(properties.id(), static_cast<int>(extents.size()), extents.data()));
    checked(H5Pset_fletcher32(properties.id()));
  }
  return properties;
}

template <class T>
bool are_finite(const void* values, std::size_t count) {
  return all_finite(Eigen::Map<const Eigen::VectorX<T>>(static_cast<const T*>(values),
                                                        static_cast<Eigen::Index>(count)));
}

void write_dataset(hid_t file, const std::string& name, const std::vector<std::size_t>& shape,
                   hid_t type, const void* values) {
  const Handle links = utf8_links();
  // Groups that HDF5 makes on its own would have timestamps.
  for (const std::string& group : groups_above(name)) {
    if (link_exists(file, group)) continue;
    const Handle made(H5Gcreate2(file, group.c_str(), links.id(),
                                 without_timestamps(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
  }
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  Handle dataset(H5Dcreate2(file, name.c_str(), type, space.id(), links.id(),
                            checksummed_layout(extents, type).id(), H5P_DEFAULT));
  if (checked(H5Sget_simple_extent_npoints(space.id())) == 0) return;
  checked(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  dataset.close();
}

Handle open_dataset(hid_t file, const std::string& name) {
  return Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
}

/// Of fixed length: HDF5 keeps strings of variable length in a heap that has no checksum.
Handle string_type(std::size_t length) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), length));
  checked(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  checked(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

hid_t native_type(StoreElement element) {
  // clang-format off
  switch (element) {
    case StoreElement::boolean: return H5T_NATIVE_UINT8;
    case StoreElement::int32: return H5T_NATIVE_INT;
    case StoreElement::uint64: return H5T_NATIVE_UINT64;
    case StoreElement::float32: return H5T_NATIVE_FLOAT;
    case StoreElement::float64: break;
  }
  // clang-format on
  return H5T_NATIVE_DOUBLE;
}

}  // namespace

Store Store::create(const std::filesystem::path& file) {
  return {file, writing(file, "the file", [&] {
            const Handle creation = without_timestamps(H5P_FILE_CREATE);
            const Handle access = file_access();
            return checked(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, creation.id(), access.id()));
          })};
}

Store Store::open(const std::filesystem::path& file) {
  return {file, reading(file, "it as HDF5", [&] {
            const Handle access = file_access();
            return checked(H5Fopen(file.c_str(), H5F_ACC_RDONLY, access.id()));
          })};
}

Store::Store(Store&& other) noexcept
    : file_(std::move(other.file_)), id_(std::exchange(other.id_, H5I_INVALID_HID)) {}

Store& Store::operator=(Store&& other) noexcept {
  Store replaced(std::move(other));
  std::swap(file_, replaced.file_);
  std::swap(id_, replaced.id_);
  return *this;
}

Store::~Store() {
  if (id_ < 0) return;
  const auto lock = lock_hdf5();
  H5Fclose(id_);
}

void Store::close() {
  if (id_ < 0) return;
  writing(file_, "the file", [&] { checked(H5Fclose(std::exchange(id_, H5I_INVALID_HID))); });
}

bool Store::has(const std::string& name) const {
  return reading(file_, name, [&] {
    for (const std::string& group : groups_above(name)) {
      if (!link_exists(id_, group)) return false;
      const Handle object(H5Oopen(id_, group.c_str(), H5P_DEFAULT));
      if (H5Iget_type(object.id()) != H5I_GROUP) return false;
    }
    return link_exists(id_, name);
  });
}

void Store::write_numbers(const std::string& name, const Shape& shape, StoreElement element,
                          const void* values) {
  const std::size_t count =
      std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
  if ((element == StoreElement::float32 && !are_finite<float>(values, count)) ||
      (element == StoreElement::float64 && !are_finite<double>(values, count))) {
    throw NotFinite(fmt::format("{} was not written: {} holds numbers that are not finite.",
                                file_.string(), name));
  }
  writing(file_, name, [&] { write_dataset(id_, name, shape, native_type(element), values); });
}

void Store::write_strings(const std::string& name, const Shape& shape,
                          const std::vector<std::string>& values) {
  std::size_t length = 1;
  for (const std::string& value : values) length = std::max(length, value.size());
  std::string padded;
  for (const std::string& value : values) padded.append(value).append(length - value.size(), '\0');
  writing(file_, name,
          [&] { write_dataset(id_, name, shape, string_type(length).id(), padded.data()); });
}

Store::Shape Store::shape_of(const std::string& name, const std::vector<int>& expected) const {
  return reading(file_, name, [&] {
    const Handle dataset = open_dataset(id_, name);
    const Handle space(H5Dget_space(dataset.id()));
    std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space.id())));
    checked(H5Sget_simple_extent_dims(space.id(), extents.data(), nullptr));
    const auto fits = [](hsize_t extent, int wanted) {
      return wanted == Eigen::Dynamic || std::cmp_equal(extent, wanted);
    };
    if (!std::equal(extents.begin(), extents.end(), expected.begin(), expected.end(), fits)) {
      throw Hdf5Failure(fmt::format("unexpected shape [{}]", fmt::join(extents, ", ")));
    }
    return Shape(extents.begin(), extents.end());
  });
}

void Store::read_numbers(const std::string& name, StoreElement element, void* values) const {
  reading(file_, name, [&] {
    const Handle dataset = open_dataset(id_, name);
    const Handle stored(H5Dget_type(dataset.id()));
    const hid_t wanted = native_type(element);
    if (H5Tget_class(stored.id()) != H5Tget_class(wanted)) throw Hdf5Failure("unexpected type");
    checked(H5Dread(dataset.id(), wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  });
}

std::vector<std::string> Store::read_strings(const std::string& name,
                                             const std::vector<int>& expected) const {
  const Shape shape = shape_of(name, expected);
  return reading(file_, name, [&] {
    const Handle dataset = open_dataset(id_, name);
    const Handle stored(H5Dget_type(dataset.id()));
    const std::size_t length = H5Tget_size(stored.id());
    std::vector<std::string> values(shape.empty() ? 1 : shape[0]);
    std::string padded(values.size() * length, '\0');
    const Handle wanted = string_type(length);
    checked(H5Dread(dataset.id(), wanted.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string_view value(&padded[i * length], length);
      values[i] = value.substr(0, value.find('\0'));
    }
    return values;
  });
}

}  // namespace morphvq
