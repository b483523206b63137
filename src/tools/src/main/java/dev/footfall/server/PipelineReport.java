package dev.footfall.server;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.cluster.JobHealth;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * Judges whether one pipeline is up to date, and builds its entry in {@code /v1/pipelines}. Flink
 * calls a job running even while it can neither read nor write, so the job's clock and the
 * pipeline's heartbeat must both be recent too.
 *
 * @param staleBefore readers call the pipeline's values stale if its heartbeat is older than this
 */
record PipelineReport(Stored pipeline, Instant staleBefore) {
  /** A job that keeps up has a clock that is under a second behind. */
  private static final long MAX_CLOCK_LAG_MILLIS = 5_000;

  private static final String CURRENT = "current";
  private static final String STALE = "stale";
  private static final String UNKNOWN = "unknown";

  /** What HBase says of a pipeline. {@code currentAt} is 0 if it has no heartbeat. */
  record Stored(String name, String topic, long currentAt) {}

  /** Withholds a report's cause. A job's failure may quote an event, or any view's values. */
  static ObjectNode withoutCause(ObjectNode report) {
    return report.hasNonNull("cause")
        ? report.put("cause", "The cause is withheld from a token with limits.")
        : report;
  }

  ObjectNode withoutFlink(String cause) {
    return json("UNKNOWN", hasOldHeartbeat() ? STALE : UNKNOWN, cause);
  }

  ObjectNode stopped() {
    return json("STOPPED", STALE, "No job is running.");
  }

  /** Reports a job that has not ended. Kafka is asked only if the job is behind. */
  ObjectNode ofJob(JobHealth job, Supplier<Optional<String>> kafkaProblem) {
    String state = job.state().name();
    if (job.state() != JobStatus.RUNNING) {
      String failure = job.lastFailure() == null ? "" : " Its last failure: " + job.lastFailure();
      String cause = "The job is " + state.toLowerCase(Locale.ROOT) + "." + failure;
      return addFigures(json(state, STALE, cause), job, null);
    } else if (job.overdueMetrics() != null) {
      return json(
          state,
          hasOldHeartbeat() ? STALE : UNKNOWN,
          "Flink's figures are %d s old. A TaskManager may be stuck."
              .formatted(job.overdueMetrics().toSeconds()));
    } else if (job.clockLag() != null && job.clockLag() > MAX_CLOCK_LAG_MILLIS) {
      return behind(job, job.clockLag(), kafkaProblem.get());
    } else if (pipeline.currentAt() == 0) {
      String cause = "The job has yet to confirm its first writes with a checkpoint.";
      return addFigures(json(state, UNKNOWN, cause), job, job.lag());
    } else if (hasOldHeartbeat()) {
      String cause = "No recent checkpoint confirms the job's writes.";
      return addFigures(json(state, STALE, cause), job, null);
    } else if (job.clockLag() == null) {
      String cause =
          "Flink has no figure for the job's clock. The job may be starting, or need an upgrade.";
      return addFigures(json(state, UNKNOWN, cause), job, null);
    }
    return addFigures(json(state, CURRENT, null), job, job.lag());
  }

  private ObjectNode behind(JobHealth job, long clockLag, Optional<String> kafkaProblem) {
    // The job measures its lag against Kafka's last answer, however old that answer is.
    boolean knowsLag = kafkaProblem.isEmpty() && job.lag() != null && job.lag() > 0;
    String reason =
        knowsLag
            ? "It has a backlog, or waits for HBase or for an open Kafka transaction."
            : "It may be waiting for Kafka or HBase.";
    String cause =
        "The job's clock is %d s behind. %s"
            .formatted(clockLag / 1_000, kafkaProblem.orElse(reason));
    return addFigures(json(job.state().name(), STALE, cause), job, knowsLag ? job.lag() : null);
  }

  private boolean hasOldHeartbeat() {
    return pipeline.currentAt() < staleBefore.toEpochMilli();
  }

  private ObjectNode json(String state, String status, @Nullable String cause) {
    long currentAt = pipeline.currentAt();
    return JsonNodeFactory.instance
        .objectNode()
        .put("name", pipeline.name())
        .put("topic", pipeline.topic())
        .put("state", state)
        .put("status", status)
        .put("cause", cause)
        .put("current_at", currentAt > 0 ? Instant.ofEpochMilli(currentAt).toString() : null);
  }

  private static ObjectNode addFigures(ObjectNode json, JobHealth job, @Nullable Long lag) {
    json.put("lag_records", lag)
        .put("freshness_p50_ms", job.freshnessMedian())
        .put("freshness_p99_ms", job.freshnessP99())
        .put("accepted", job.records().accepted())
        .put("duplicate", job.records().duplicate())
        .put("rejected", job.records().rejected());
    ObjectNode reasons = json.putObject("rejected_by_reason");
    job.records().rejections().forEach(each -> reasons.put(each.reason().code(), each.count()));
    if (job.freshnessSampled() != null) {
      json.put("freshness_from", job.freshnessSampled().from().toString())
          .put("freshness_to", job.freshnessSampled().to().toString());
    }
    if (job.recentRejections() != null) {
      json.put("recently_rejected", job.recentRejections().count())
          .put("recently_rejected_since", job.recentRejections().since().toString());
    }
    return json;
  }
}
