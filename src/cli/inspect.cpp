#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "commands.hpp"
#include "morphvq/io/table.hpp"
#include "morphvq/parallel/shared_errors.hpp"
#include "morphvq/pipeline/inspection.hpp"

namespace morphvq {
namespace {

struct InspectOptions {
  std::vector<std::string> inputs;
  std::optional<std::string> groups;
  bool csv = false;
};

std::string_view space_name(MeshSpace space) {
  if (space == MeshSpace::none) return "";
  return space == MeshSpace::lps ? "LPS" : "RAS";
}

std::string_view inspected_status(const InspectedMesh& mesh) {
  if (!mesh.problem.empty()) return "unusable";
  return mesh.warnings.empty() ? "ok" : "check";
}

void print_inspection_csv(const Inspection& inspection) {
  CsvWriter csv({"file", "vertices", "faces", "pieces", "holes", "openings", "handles", "size",
                 "space", "mirrored", "status", "repair", "note"});
  for (const InspectedMesh& mesh : inspection.meshes) {
    const MeshCensus& census = mesh.census;
    const auto cell = [&](bool is_known, auto value) {
      is_known ? csv.number(value) : csv.text("");
    };
    const bool is_usable = mesh.problem.empty();
    csv.text(mesh.file);
    for (const int count : {census.vertices, census.faces}) cell(count > 0, count);
    for (const int count : {census.pieces, census.holes, census.openings, census.handles}) {
      cell(is_usable, count);
    }
    cell(is_usable, census.size);
    csv.text(space_name(census.space));
    cell(mesh.mirrored.has_value(), mesh.mirrored.value_or(false) ? 1 : 0);
    csv.text(inspected_status(mesh)).text(fmt::to_string(fmt::join(mesh.repairs, "; ")));
    csv.text(is_usable ? fmt::to_string(fmt::join(mesh.warnings, "; ")) : mesh.problem);
    csv.end_row();
  }
  for (const std::string& remark : inspection.remarks) fmt::print(stderr, "{}\n", remark);
  fmt::print("{}", csv.content());
}

void print_inspection_table(const Inspection& inspection) {
  // The name comes last, so that its length and its script leave the columns straight.
  constexpr std::string_view row = "{:>9} {:>9} {:>6} {:>5} {:>8} {:>7} {:>9.4} {:5} {:8} {}\n";
  fmt::print(row, "vertices", "faces", "pieces", "holes", "openings", "handles", "size", "space",
             "side", "file");
  for (const InspectedMesh& mesh : inspection.meshes) {
    const MeshCensus& census = mesh.census;
    if (!mesh.problem.empty()) {
      fmt::print(row, "-", "-", "-", "-", "-", "-", "-", "", "", mesh.file);
      fmt::print("          unusable: see the error below\n");
      continue;
    }
    fmt::print(row, census.vertices, census.faces, census.pieces, census.holes, census.openings,
               census.handles, census.size, space_name(census.space),
               mesh.mirrored.value_or(false) ? "mirrored" : "", mesh.file);
    for (const std::string& text : mesh.warnings) fmt::print("          check: {}\n", text);
    for (const std::string& text : mesh.repairs) fmt::print("          repair: {}\n", text);
  }
  const auto count = [&](std::string_view status) {
    return std::ranges::count(inspection.meshes, status, inspected_status);
  };
  fmt::print("\nMeshes: {} ok, {} to check, {} unusable\n", count("ok"), count("check"),
             count("unusable"));
  for (const std::string& remark : inspection.remarks) fmt::print("{}\n", remark);
}

void inspect_inputs(const Communicator& comm, const InspectOptions& options) {
  const Inspection inspection =
      inspect_collection(comm, {options.inputs.begin(), options.inputs.end()}, options.groups);
  if (comm.is_root() && !inspection.meshes.empty()) {
    options.csv ? print_inspection_csv(inspection) : print_inspection_table(inspection);
    if (std::fflush(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    }
  }
  throw_any_problems(comm, inspection.problems);
}

}  // namespace

Command add_inspect_command(CLI::App& app) {
  const auto options = std::make_shared<InspectOptions>();
  CLI::App* inspect =
      app.add_subcommand("inspect", "Say what is in these meshes, and what is wrong");
  inspect->add_option("INPUT", options->inputs, "Meshes, or folders of them")->required();
  inspect->add_option("--groups", options->groups,
                      "A table to check too; its columns side and scale are used");
  inspect->add_flag("--csv", options->csv, "Print a table for scripts and spreadsheets");
  inspect->footer("Example: morphvq inspect scans --groups groups.csv");
  return {inspect, [options](const Communicator& comm) { inspect_inputs(comm, *options); }};
}

}  // namespace morphvq
