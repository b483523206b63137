package dev.footfall.pipeline.topic;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Turns a Kafka client's exception into an error that tells the user what failed and what to check.
 */
public final class KafkaFailure {
  private KafkaFailure() {}

  public static FootfallException of(String action, Settings settings, Throwable failure) {
    Throwable cause = ExceptionUtils.getRootCause(failure);
    String servers =
        settings.kafka().getProperty(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, "no address");
    String reason =
        cause instanceof TimeoutException
            ? "it did not answer in time. Check that it runs, and kafka.bootstrap.servers."
            : cause.getMessage() + " Check the kafka.* settings and your permissions.";
    return new FootfallException(
        "Cannot " + action + " on Kafka at " + servers + ": " + reason, failure);
  }
}
