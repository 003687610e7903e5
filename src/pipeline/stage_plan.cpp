#include "morphvq/pipeline/stage_plan.hpp"

#include "morphvq/pipeline/borrowed_network.hpp"

namespace morphvq {
namespace {

/// Leaves out the rows of the basis, which are nine tenths of the samples and saved already.
StateParts::Part samples_part(const Job& job, RunState& state) {
  const auto each_field = [&state](int shape, const auto& visit) {
    for (const auto field : SurfaceFields::point_fields()) visit(state.samples[shape].*field);
  };
  const auto pack = [=](int shape, Packer& to) {
    each_field(shape, [&](const Matrix& field) { StateParts::pack_finite(field, to); });
  };
  const auto unpack = [=, &job, &state](int shape, Unpacker& from) {
    each_field(shape, [&](Matrix& field) { from(field); });
    SurfaceFields& samples = state.samples[shape];
    const Eigenbasis basis = basis_checkpoint(job, shape).load();
    samples.basis = {basis.values, basis.vectors.topRows(samples.size())};
  };
  return {pack, unpack};
}

/// Maps can outweigh all else, so each specimen's go into a file that analysis.h5 later stands for.
StateParts::Part maps_part(const Job& job, RunState& state) {
  return {[&](int shape, Packer&) { maps_checkpoint(job, shape).save(state.maps[shape]); },
          [&](int shape, Unpacker&) { state.maps[shape] = maps_checkpoint(job, shape).load(); },
          [&](int shape) { return job.checkpoints.has(maps_checkpoint(job, shape)); }};
}

StateParts made_by_align(const Job& job, RunState& state) {
  Alignment& alignment = state.alignment;
  return StateParts()
      .shared(state.signatures, alignment.contradict_side)
      .shared(alignment.poses, alignment.asymmetry, alignment.handed, alignment.pseudolandmarks)
      .by_shape(state.descriptors)
      .by_shape_as(state.samples, samples_part(job, state));
}

StateParts made_by_screen(const Job& /*job*/, RunState& state) {
  return StateParts().shared(state.summaries, state.same_surface, state.posed_alone,
                             state.alignment.poses, state.limits);
}

StateParts made_by_register(const Job& /*job*/, RunState& state) {
  return StateParts().by_shape(state.deformations);
}

StateParts made_by_learn(const Job& /*job*/, RunState& state) {
  return StateParts().shared(state.network, state.network_turn).by_shape(state.descriptors);
}

StateParts made_by_zoomout(const Job& job, RunState& state) {
  return StateParts()
      .shared(state.limit_shape.spectrum, state.coverage)
      .by_shape(state.limit_shape.bases)
      .by_shape_as(state.maps, maps_part(job, state));
}

}  // namespace

Checkpoint<SpecimenMaps> maps_checkpoint(const Job& job, int shape) {
  return specimen_checkpoint<SpecimenMaps>(job, shape, "maps", job.checkpoints.key("zoomout"));
}

std::vector<Stage> plan_stages(const Settings& settings, const Collection& collection) {
  const Settings& s = settings;
  const Collection& c = collection;
  const auto reads = [](const auto&... values) { return checksum_of_values(values...); };
  const std::string alignment = reads(s.align, s.pairs, s.seed, sample_count(s));
  const std::string borrowed = c.network ? reads(*c.network) : "";
  return {
      {"prepare", prepare_stage, true, reads(c.names, c.checksums, s.vertices)},
      {"eigenbasis", eigenbasis_stage, true, reads(s.eigenpairs)},
      {"align", align_stage, true, reads(c.sides, c.guides, alignment), made_by_align},
      {"screen", screen_stage, true, "", made_by_screen},
      {"realign", align_stage, true, alignment, made_by_align, true},
      {"register", register_stage, s.anchored, reads(s.registration, s.seed), made_by_register,
       true},
      {"learn", learn_stage, s.learn,
       reads(s.network, s.descriptor_samplings, s.anchored, s.seed, borrowed), made_by_learn, true},
      {"reregister", reregister_stage, s.anchored && s.learn, reads(s.registration, s.seed),
       made_by_register, true},
      {"zoomout", zoomout_stage, true,
       reads(s.zoomout, s.panel.weights, s.network, s.anchored, s.fixed_descriptors, s.pairs,
             s.seed),
       made_by_zoomout, true},
      {"fit", fit_stage, true, reads(s, c.guides, c.excluded_names())},
  };
}

std::string fingerprint_of(const std::vector<Stage>& plan) {
  std::string all = MORPHVQ_VERSION + std::to_string(checkpoint_format_version);
  for (const Stage& stage : plan) all += stage.reads;
  return checksum(all);
}

}  // namespace morphvq
