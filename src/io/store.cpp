#include "morphvq/io/store.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <array>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>

#include "morphvq/base/error.hpp"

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
  // Datasets are written and read whole, or in long rows.
  checked(H5Pset_cache(access.id(), 0, 0, 0, 0));
  checked(H5Pset_sieve_buf_size(access.id(), 0));
  // Different nodes may fill neighbouring datasets, and should not share a page.
  constexpr hsize_t page_bytes = 4096;
  checked(H5Pset_alignment(access.id(), Dataset::most_small_bytes + 1, page_bytes));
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

/// The values lie in the dataset's header, under HDF5's own checksum.
Handle compact_layout() {
  Handle properties = without_timestamps(H5P_DATASET_CREATE);
  checked(H5Pset_layout(properties.id(), H5D_COMPACT));
  return properties;
}

/// One run of bytes, whose place is known before they are written and which HDF5 leaves alone.
/// Its Fletcher filter would need chunks, and would have it write every one of them.
Handle contiguous_layout() {
  Handle properties = without_timestamps(H5P_DATASET_CREATE);
  checked(H5Pset_layout(properties.id(), H5D_CONTIGUOUS));
  checked(H5Pset_alloc_time(properties.id(), H5D_ALLOC_TIME_EARLY));
  checked(H5Pset_fill_time(properties.id(), H5D_FILL_TIME_NEVER));
  return properties;
}

constexpr const char* checksum_attribute = "checksum";

void attach_checksum(const Handle& dataset, std::uint64_t checksum) {
  const Handle scalar(H5Screate(H5S_SCALAR));
  Handle attribute(H5Acreate2(dataset.id(), checksum_attribute, H5T_NATIVE_UINT64, scalar.id(),
                              H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Awrite(attribute.id(), H5T_NATIVE_UINT64, &checksum));
  attribute.close();
}

/// None where HDF5 checks the values itself.
std::optional<std::uint64_t> attached_checksum(const Handle& dataset) {
  if (checked(H5Aexists(dataset.id(), checksum_attribute)) == 0) return std::nullopt;
  const Handle attribute(H5Aopen(dataset.id(), checksum_attribute, H5P_DEFAULT));
  if (H5Aget_storage_size(attribute.id()) != sizeof(std::uint64_t)) {
    throw Hdf5Failure("unexpected checksum");
  }
  std::uint64_t checksum = 0;
  checked(H5Aread(attribute.id(), H5T_NATIVE_UINT64, &checksum));
  return checksum;
}

void expect_checksum(std::uint64_t found, std::uint64_t attached) {
  if (found != attached) throw Hdf5Failure("its values do not match their checksum");
}

std::vector<hsize_t> extents_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()));
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space.id())));
  checked(H5Sget_simple_extent_dims(space.id(), extents.data(), nullptr));
  return extents;
}

/// Reads all values as the type `wanted`, and checks them as they are stored.
void read_verified(const Handle& dataset, hid_t wanted, void* values) {
  checked(H5Dread(dataset.id(), wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  const std::optional<std::uint64_t> checksum = attached_checksum(dataset);
  if (!checksum) return;
  const Handle stored(H5Dget_type(dataset.id()));
  const std::vector<hsize_t> extents = extents_of(dataset);
  const Dataset layout{.name = {},
                       .shape = {extents.begin(), extents.end()},
                       .element_bytes = H5Tget_size(stored.id())};
  DatasetValues bytes(static_cast<const std::byte*>(values), layout.bytes());
  std::vector<std::byte> unconverted;
  if (checked(H5Tequal(stored.id(), wanted)) == 0) {
    unconverted.resize(layout.bytes());
    checked(H5Dread(dataset.id(), stored.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, unconverted.data()));
    bytes = unconverted;
  }
  expect_checksum(rows_checksum(bytes, layout.row_bytes()), *checksum);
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
    case StoreElement::float64: return H5T_NATIVE_DOUBLE;
    case StoreElement::text: break;
  }
  // clang-format on
  return H5T_C_S1;
}

Handle type_of(const Dataset& dataset) {
  return dataset.element == StoreElement::text ? string_type(dataset.element_bytes)
                                               : Handle(H5Tcopy(native_type(dataset.element)));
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
  last_created_.clear();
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

std::int64_t Store::create_dataset(const Dataset& dataset, std::int64_t properties) {
  const Handle links = utf8_links();
  // Groups that HDF5 makes on its own would have timestamps.
  for (const std::string& group : groups_above(dataset.name)) {
    if (last_created_.starts_with(group + '/') || link_exists(id_, group)) continue;
    const Handle made(H5Gcreate2(id_, group.c_str(), links.id(),
                                 without_timestamps(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
  }
  last_created_ = dataset.name;
  const std::vector<hsize_t> extents(dataset.shape.begin(), dataset.shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  const Handle type = type_of(dataset);
  return checked(H5Dcreate2(id_, dataset.name.c_str(), type.id(), space.id(), links.id(),
                            properties, H5P_DEFAULT));
}

void Store::write_dataset(const Dataset& dataset, DatasetValues values) {
  writing(file_, dataset.name, [&] {
    const Handle layout = dataset.is_large() ? contiguous_layout() : compact_layout();
    Handle made(create_dataset(dataset, layout.id()));
    if (dataset.is_large()) attach_checksum(made, rows_checksum(values, dataset.row_bytes()));
    if (values.empty()) return;
    const Handle type = type_of(dataset);
    checked(H5Dwrite(made.id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    made.close();
  });
}

std::uint64_t Store::reserve(const Dataset& dataset, std::uint64_t checksum) {
  return writing(file_, dataset.name, [&] {
    const Handle layout = contiguous_layout();
    Handle made(create_dataset(dataset, layout.id()));
    attach_checksum(made, checksum);
    const haddr_t offset = H5Dget_offset(made.id());
    if (offset == HADDR_UNDEF) throw Hdf5Failure("it was given no place in the file");
    made.close();
    return std::uint64_t{offset};
  });
}

Store::Shape Store::shape_of(const std::string& name, const std::vector<int>& expected) const {
  return reading(file_, name, [&] {
    const std::vector<hsize_t> extents = extents_of(open_dataset(id_, name));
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
    read_verified(dataset, wanted, values);
  });
}

MatrixD Store::read_unverified_rows(const std::string& name, std::size_t first,
                                    std::size_t step) const {
  const Shape whole = shape_of(name, {Eigen::Dynamic, Eigen::Dynamic});
  const std::array<hsize_t, 2> start{first, 0};
  const std::array<hsize_t, 2> stride{step, 1};
  const std::array<hsize_t, 2> count{(whole[0] + step - 1 - first) / step, whole[1]};
  MatrixD rows(count[0], count[1]);
  if (rows.size() == 0) return rows;
  reading(file_, name, [&] {
    const Handle dataset = open_dataset(id_, name);
    const Handle chosen(H5Dget_space(dataset.id()));
    checked(H5Sselect_hyperslab(chosen.id(), H5S_SELECT_SET, start.data(), stride.data(),
                                count.data(), nullptr));
    const Handle memory(H5Screate_simple(2, count.data(), nullptr));
    checked(H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, memory.id(), chosen.id(), H5P_DEFAULT,
                    rows.data()));
  });
  return rows;
}

void Store::verify(const std::string& name, std::uint64_t checksum) const {
  reading(file_, name, [&] {
    expect_checksum(checksum, attached_checksum(open_dataset(id_, name)).value_or(checksum));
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
    read_verified(dataset, wanted.id(), padded.data());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string_view value(&padded[i * length], length);
      values[i] = value.substr(0, value.find('\0'));
    }
    return values;
  });
}

}  // namespace morphvq
