package dev.footfall.local;

import java.util.Locale;

/** The processes of the local stack. Each is listed after the ones that it depends on. */
public enum Service {
  KAFKA,
  HBASE,
  /** Runs only in a stack that was asked to have it. See {@link LocalStack#addRedis}. */
  REDIS,
  JOBMANAGER,
  TASKMANAGER;

  /** The name that commands print, which is also the name of the service's folder. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The setting that tells a client where to find this service. */
  public String addressKey() {
    return switch (this) {
      case KAFKA -> "kafka.bootstrap.servers";
      case HBASE -> "hbase.zookeeper.quorum";
      case REDIS -> "footfall.mirror.url";
      case JOBMANAGER, TASKMANAGER -> "rest.address";
    };
  }
}
