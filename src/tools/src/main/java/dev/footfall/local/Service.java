package dev.footfall.local;

import java.util.Locale;

/** The processes of the local stack, each listed after those that it depends on. */
public enum Service {
  KAFKA,
  HBASE,
  JOBMANAGER,
  TASKMANAGER;

  /** The name that commands print, and that the service's folder has. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The setting that tells a client where to find this service. */
  public String addressKey() {
    return switch (this) {
      case KAFKA -> "kafka.bootstrap.servers";
      case HBASE -> "hbase.zookeeper.quorum";
      case JOBMANAGER, TASKMANAGER -> "rest.address";
    };
  }
}
