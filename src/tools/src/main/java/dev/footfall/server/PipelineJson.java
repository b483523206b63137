package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.JobHealth;
import dev.footfall.job.FootfallJob;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.time.Instant;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Builds the response of {@code /v1/pipelines}. The heartbeats come from HBase. The jobs' states
 * and metrics come from Flink, and a state is {@code UNKNOWN} if Flink does not answer.
 */
final class PipelineJson {
  private static final Logger LOG = LoggerFactory.getLogger(PipelineJson.class);

  private PipelineJson() {}

  static JsonNode all(Store store) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode pipelines = json.putArray("pipelines");
    for (StoredPipeline stored : store.catalog().pipelines()) {
      long currentAt = store.catalog().currentAt(stored.name());
      pipelines
          .addObject()
          .put("name", stored.name())
          .put("topic", stored.manifest().topic())
          .put("state", "UNKNOWN")
          .put("current_at", currentAt > 0 ? Instant.ofEpochMilli(currentAt).toString() : null);
    }
    // Give up quickly, so that the page does not have to wait when Flink is down.
    Map<String, String> shortTimeouts =
        Map.of("rest.retry.max-attempts", "0", "rest.connection-timeout", "2000");
    try (FlinkCluster flink = new FlinkCluster(store.settings().with(shortTimeouts))) {
      for (JsonNode pipeline : pipelines) {
        ObjectNode fields = (ObjectNode) pipeline;
        flink
            .find(FootfallJob.name(pipeline.get("name").asText()))
            .ifPresentOrElse(
                job -> add(fields, job.health()), () -> fields.put("state", "STOPPED"));
      }
    } catch (Exception unreachable) {
      LOG.debug("The jobs' states are unknown", unreachable);
    }
    return json;
  }

  private static void add(ObjectNode json, JobHealth health) {
    json.put("state", health.state().name())
        .put("lag_records", health.lag())
        .put("freshness_p50_ms", health.freshnessMedian())
        .put("freshness_p99_ms", health.freshnessP99())
        .put("accepted", health.records().accepted())
        .put("duplicate", health.records().duplicate())
        .put("rejected", health.records().rejected());
    ObjectNode reasons = json.putObject("rejected_by_reason");
    health.records().rejections().forEach(each -> reasons.put(each.reason().code(), each.count()));
  }
}
