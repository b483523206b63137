package dev.footfall.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.JobHealth;
import dev.footfall.config.Settings;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.local.Service;
import dev.footfall.mirror.admin.MirrorState;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.Manifest;
import dev.footfall.store.Store;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.StoredPipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description =
        "Show the status of a pipeline's job: lag, freshness, last checkpoint, rejected records, mirrored views, and features that are incomplete.",
    footer = {"%nExample:", "  footfall status --json"})
final class StatusCommand extends Subcommand implements Callable<Integer> {
  @Mixin PipelineOption pipeline;

  @Option(names = "--json", description = "Print the status as one JSON object.")
  boolean json;

  @Mixin ClusterOptions cluster;

  private final ObjectNode fields = JsonNodeFactory.instance.objectNode();
  private final List<String> lines = new ArrayList<>();

  @Override
  public Integer call() throws Exception {
    Settings settings = cluster.connect(Service.HBASE, Service.JOBMANAGER);
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      String name = pipeline.choose(store);
      Deployment deployment = new Deployment(flink, store, settings, name, err()::println);
      fields.put("pipeline", name);
      line("Pipeline", name);
      deployment.running().ifPresentOrElse(this::addJob, () -> addStopped(deployment));
      store.catalog().pipeline(name).ifPresent(stored -> addIncomplete(store, stored));
      if (store.catalog().installed()) {
        addMirrors(store, name);
      }
    }
    (json ? List.of(fields.toString()) : lines).forEach(out()::println);
    return 0;
  }

  private void addStopped(Deployment deployment) {
    Optional<String> state = Optional.empty();
    try {
      state = deployment.latestState();
    } catch (FootfallException lost) {
      err().println(lost.getMessage());
    }
    fields.put("state", "STOPPED").put("savepoint", state.orElse(null));
    line("Job", "not running");
    line("Saved state", state.orElse("none"));
  }

  private void addJob(ClusterJob job) {
    JobHealth health = job.health();
    fields
        .put("state", health.state().name())
        .put("job", job.id().toHexString())
        .put("parallelism", health.parallelism())
        .put("started", health.started().toString());
    line(
        "Job",
        "%s, %s since %s at parallelism %d"
            .formatted(job.id(), health.state(), health.started(), health.parallelism()));
    if (health.overdueMetrics() != null) {
      long seconds = health.overdueMetrics().toSeconds();
      fields.put("metrics_age_s", seconds);
      line(
          "Warning",
          "Flink's figures are %,d s old. A TaskManager may be stuck.".formatted(seconds));
    }
    fields.put("lag_records", health.lag());
    line("Lag", health.lag() == null ? "not known yet" : "%,d records".formatted(health.lag()));
    fields.put("clock_lag_ms", health.clockLag());
    line(
        "Clock",
        health.clockLag() == null ? "not known yet" : "%,d ms behind".formatted(health.clockLag()));
    fields
        .put("freshness_p50_ms", health.freshnessMedian())
        .put("freshness_p99_ms", health.freshnessP99());
    line(
        "Freshness",
        health.freshnessP99() == null
            ? "not known yet"
            : "p50 %,d ms, p99 %,d ms".formatted(health.freshnessMedian(), health.freshnessP99()));
    addFreshnessSpan(health.freshnessSampled());
    addCheckpoint(health.checkpoint());
    addRecords(health.records());
    addRecentRejections(health.recentRejections());
    fields.put("last_failure", health.lastFailure());
    if (health.lastFailure() != null) {
      line("Last failure", Listing.text(health.lastFailure()));
    }
  }

  private void addFreshnessSpan(JobHealth.@Nullable Span span) {
    if (span != null) {
      fields
          .put("freshness_from", span.from().toString())
          .put("freshness_to", span.to().toString());
      line("", "over the writes from %s to %s".formatted(span.from(), span.to()));
    }
  }

  private void addRecentRejections(JobHealth.@Nullable RecentRejections recent) {
    if (recent != null) {
      fields
          .put("recently_rejected", recent.count())
          .put("recently_rejected_since", recent.since().toString());
      line("Recent rejects", "%,d since %s".formatted(recent.count(), recent.since()));
    }
  }

  private void addRecords(RunReport records) {
    fields.setAll(ReportFile.json(records));
    line("Records", ReportFile.counts(records));
    records
        .rejections()
        .forEach(
            each -> line("", "%,d rejected as %s".formatted(each.count(), each.reason().code())));
    if (records.leftOut() > 0) {
      line("", ReportFile.leftOut(records));
    }
  }

  private void addCheckpoint(JobHealth.@Nullable Checkpoint last) {
    if (last == null) {
      fields.putNull("last_checkpoint");
      line("Last checkpoint", "none yet");
    } else {
      fields
          .putObject("last_checkpoint")
          .put("at", last.at().toString())
          .put("duration_ms", last.millis())
          .put("bytes", last.bytes());
      line(
          "Last checkpoint",
          "%s, %,d bytes in %,d ms".formatted(last.at(), last.bytes(), last.millis()));
    }
  }

  private void addIncomplete(Store store, StoredPipeline stored) {
    ObjectNode views = fields.putObject("complete_from");
    for (Manifest.ViewManifest view : stored.manifest().views()) {
      store
          .catalog()
          .readiness(stored.name(), view.name())
          .forEach(
              (qualifier, readiness) -> {
                if (!readiness.isCompleteAt(System.currentTimeMillis())) {
                  views.withObjectProperty(view.name()).put(qualifier, readiness.code());
                  line(
                      "Incomplete",
                      view.name() + " " + qualifier + ": " + PlanText.describe(readiness));
                }
              });
    }
  }

  private void addMirrors(Store store, String pipeline) {
    for (MirroredView mirror : store.catalog().mirrors().all()) {
      if (mirror.pipelines().contains(pipeline)) {
        for (MirrorState state : MirrorState.of(store, mirror)) {
          if (state.isImported() || state.owner().equals(pipeline)) {
            fields
                .withArrayProperty("mirrors")
                .addObject()
                .put("view", state.view())
                .put("imported", state.isImported())
                .put("state", state.kind().code())
                .put("reason", state.reason().isEmpty() ? null : state.reason());
            line("Mirror", Listing.text(state.describe()));
          }
        }
      }
    }
  }

  private void line(String label, String text) {
    lines.add("%-16s %s".formatted(label, text));
  }
}
