#include "morphvq/io/joint_store.hpp"

#include <numeric>
#include <optional>
#include <utility>

#include "morphvq/io/joint_file.hpp"
#include "morphvq/parallel/shape_exchange.hpp"
#include "morphvq/parallel/threads.hpp"

namespace morphvq {
namespace {

/// What the root needs to know of a dataset: the checksum of a large one, or a small one's values.
struct Outline {
  Dataset dataset;
  std::uint64_t checksum = 0;
  Bytes values;

  static void fields(auto& self, auto&& visit) {
    visit("dataset", self.dataset);
    visit("checksum", self.checksum);
    visit("values", self.values);
  }
};

using Offsets = std::vector<std::uint64_t>;

std::uint64_t sum_of_checksums(const Communicator& comm, std::uint64_t mine) {
  const std::vector<std::uint64_t> all = comm.gather_all(mine);
  return std::reduce(all.begin(), all.end());
}

DatasetValues values_of_row(const MatrixD& rows, std::size_t row) {
  return std::as_bytes(std::span(rows.row(static_cast<Index>(row)).data(), rows.cols()));
}

Outline outline_of(const Communicator& comm, const SpreadMatrix& matrix) {
  Outline outline;
  DatasetSink([&](const Dataset& mine, DatasetValues) {
    outline.dataset = mine;
  }).write(matrix.name, matrix.rows);
  outline.dataset.shape[0] =
      static_cast<std::size_t>(comm.sum(static_cast<double>(matrix.numbers.size())));
  for (std::size_t row = 0; row < matrix.numbers.size(); ++row) {
    outline.checksum += rows_checksum(values_of_row(matrix.rows, row), outline.dataset.row_bytes(),
                                      matrix.numbers[row]);
  }
  outline.checksum = sum_of_checksums(comm, outline.checksum);
  return outline;
}

std::vector<Outline> outlines_of(const JointContents& contents, int shape) {
  std::vector<Outline> outlines;
  contents.of_shape(
      shape, DatasetSink([&](const Dataset& dataset, DatasetValues values) {
        if (dataset.is_large()) {
          outlines.push_back({dataset, rows_checksum(values, dataset.row_bytes()), {}});
        } else {
          outlines.push_back({dataset, 0, {values.begin(), values.end()}});
        }
      }));
  return outlines;
}

/// Returns where the large datasets go.
Offsets enter(Store& store, const std::vector<Outline>& outlines) {
  Offsets offsets;
  for (const auto& [dataset, checksum, values] : outlines) {
    if (dataset.is_large()) {
      offsets.push_back(store.reserve(dataset, checksum));
    } else {
      store.write_dataset(dataset, values);
    }
  }
  return offsets;
}

/// The root, which alone has the store, holds only a few shapes' outlines at a time.
ShapeTable<Offsets> enter_shapes(const Communicator& comm, std::optional<Store>& store,
                                 ShapeTable<std::vector<Outline>> outlines) {
  constexpr int batch = 256;
  const auto n = static_cast<int>(outlines.size());
  std::vector<Bytes> answers(comm.size());
  for (int first = 0; first < n; first += batch) {
    Indices shapes(store ? std::min(batch, n - first) : 0);
    std::iota(shapes.begin(), shapes.end(), first);
    ShapeExchange(comm, shapes).fetch(outlines);
    for (const int shape : shapes) {
      Packer{answers[owner_of(comm, shape)]}(enter(*store, std::exchange(outlines[shape], {})));
    }
  }
  const Bytes mine = comm.exchange(std::move(answers)).front();
  Unpacker unpack(mine);
  ShapeTable<Offsets> offsets(n);
  for (const int shape : owned_shapes(comm, n)) unpack(offsets[shape]);
  return offsets;
}

}  // namespace

void write_joint_store(const Communicator& comm, const std::filesystem::path& file,
                       const JointContents& contents, const Progress& progress) {
  const Indices owned = owned_shapes(comm, contents.shape_count);
  ShapeTable<std::vector<Outline>> outlines(contents.shape_count);
  parallel_for(owned.size(), part_of(progress, 0, 0.3),
               [&](int i) { outlines[owned[i]] = outlines_of(contents, owned[i]); });

  Offsets spread_offsets;
  ShapeTable<Offsets> offsets;
  const auto lay_out = [&](const std::filesystem::path& aside) {
    std::optional<Store> store;
    if (comm.is_root()) store = Store::create(aside);
    contents.common(DatasetSink([&](const Dataset& dataset, DatasetValues values) {
      if (store) store->write_dataset(dataset, values);
    }));
    for (const SpreadMatrix& matrix : contents.spread) {
      const Outline outline = outline_of(comm, matrix);
      if (store) spread_offsets.push_back(store->reserve(outline.dataset, outline.checksum));
    }
    spread_offsets = comm.broadcast(spread_offsets);
    offsets = enter_shapes(comm, store, std::move(outlines));
    if (store) store->close();
  };
  write_jointly(comm, file, lay_out, [&](const WriteAt& write_at) {
    for (std::size_t m = 0; m < contents.spread.size(); ++m) {
      const SpreadMatrix& matrix = contents.spread[m];
      for (std::size_t row = 0; row < matrix.numbers.size(); ++row) {
        const DatasetValues values = values_of_row(matrix.rows, row);
        write_at(spread_offsets[m] + matrix.numbers[row] * values.size(), values);
      }
    }
    parallel_for(owned.size(), part_of(progress, 0.3, 1), [&](int i) {
      std::size_t next = 0;
      contents.of_shape(owned[i], DatasetSink([&](const Dataset& dataset, DatasetValues values) {
                          if (dataset.is_large()) write_at(offsets[owned[i]].at(next++), values);
                        }));
    });
  });
}

MatrixD read_owned_rows(const Communicator& comm, const Store& store, const std::string& name) {
  MatrixD rows = store.read_unverified_rows(name, comm.rank(), comm.size());
  const std::uint64_t mine = rows_checksum(std::as_bytes(std::span(rows.data(), rows.size())),
                                           rows.cols() * sizeof(double), comm.rank(), comm.size());
  store.verify(name, sum_of_checksums(comm, mine));
  return rows;
}

}  // namespace morphvq
