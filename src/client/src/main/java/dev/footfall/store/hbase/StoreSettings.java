package dev.footfall.store.hbase;

import dev.footfall.config.Setting;
import dev.footfall.config.Settings;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;

/**
 * The settings for the HBase tables: their names, region counts and TTLs, and the limits and
 * timeouts for writing and reading them.
 */
public final class StoreSettings {
  public static final Setting<String> NAMESPACE =
      new Setting<>("footfall.namespace", "default", StoreSettings::namespace);
  public static final Setting<String> EVENT_TABLE =
      new Setting<>("footfall.table.events", "user_event_behavior", StoreSettings::tableName);
  public static final Setting<String> INDEX_TABLE =
      new Setting<>("footfall.table.index", "user_event_index", StoreSettings::tableName);
  public static final Setting<String> VERSION_TABLE =
      new Setting<>("footfall.table.versions", "keyed_row_versions", StoreSettings::tableName);
  public static final Setting<String> META_TABLE =
      new Setting<>("footfall.table.meta", "footfall_meta", StoreSettings::tableName);
  public static final int MAX_REGIONS = 65_536;
  public static final Setting<Integer> REGIONS =
      Setting.number("footfall.table.regions", 16, 1, MAX_REGIONS);

  /** The event table's initial number of regions. 0 means the same as {@link #REGIONS}. */
  public static final Setting<Integer> EVENT_REGIONS =
      Setting.number("footfall.table.event-regions", 0, 0, MAX_REGIONS);

  public static final Setting<Duration> ARCHIVE_TTL =
      new Setting<>("footfall.table.archive-ttl", "365d", StoreSettings::parseTtl);
  public static final Setting<String> EVENT_ARCHIVE =
      new Setting<>("footfall.table.event-archive", "user_event_archive", StoreSettings::tableName);

  /** The folder on HBase's file system that holds HFiles until they are bulk-loaded. */
  public static final Setting<String> STAGING = Setting.text("footfall.bulk.staging", "");

  public static final Setting<Duration> PROFILE_TTL =
      new Setting<>("footfall.table.profile-ttl", "60d", StoreSettings::parseTtl);
  public static final Setting<Duration> EVENT_TTL =
      new Setting<>("footfall.table.event-ttl", "180d", StoreSettings::parseTtl);

  /** How long a superseded version is kept. It is empty for the same as {@link #EVENT_TTL}. */
  public static final Setting<Optional<Duration>> VERSION_RETENTION =
      new Setting<>(
          "footfall.table.version-retention",
          "",
          text -> text.isEmpty() ? Optional.empty() : Optional.of(parseTtl(text)));

  /** The compression of new tables. It is empty for {@code auto}, which depends on the cluster. */
  public static final Setting<Optional<Algorithm>> COMPRESSION =
      new Setting<>("footfall.table.compression", "auto", StoreSettings::parseCompression);

  /** Whether an event is written as a single cell, which only Footfall's readers can decode. */
  public static final Setting<Boolean> PACK_EVENTS =
      Setting.flag("footfall.table.pack-events", false);

  /** The maximum number of rows per second that a job writes to one table. 0 means no limit. */
  public static final Setting<Integer> ROWS_PER_SECOND =
      Setting.number("footfall.write.rows-per-second", 0, 0, Integer.MAX_VALUE);

  /** How long a write is retried before the job fails. Keep it under the checkpoint timeout. */
  public static final Setting<Duration> WRITE_TIMEOUT =
      Setting.duration("footfall.write.timeout", "5m");

  public static final Setting<Duration> READ_TIMEOUT =
      Setting.duration("footfall.client.timeout", "2s");

  /** How far a pipeline may fall behind before readers report its features as stale. */
  public static final Setting<Duration> STALE_AFTER =
      Setting.duration("footfall.client.stale-after", "1m");

  public static final List<Setting<?>> ALL =
      List.of(
          NAMESPACE,
          EVENT_TABLE,
          INDEX_TABLE,
          VERSION_TABLE,
          META_TABLE,
          REGIONS,
          PROFILE_TTL,
          EVENT_TTL,
          VERSION_RETENTION,
          COMPRESSION,
          PACK_EVENTS,
          ROWS_PER_SECOND,
          WRITE_TIMEOUT,
          READ_TIMEOUT,
          STALE_AFTER,
          EVENT_REGIONS,
          ARCHIVE_TTL,
          EVENT_ARCHIVE,
          STAGING);

  private StoreSettings() {}

  public static Duration versionRetention(Settings settings) {
    return settings.get(VERSION_RETENTION).orElseGet(() -> settings.get(EVENT_TTL));
  }

  static String tableName(String text) {
    if (!text.matches("[\\p{IsAlphabetic}\\d_][\\p{IsAlphabetic}\\d_.-]{0,199}")) {
      throw new IllegalArgumentException(
          "'" + text + "' cannot name an HBase table; use up to 200 letters, digits, _, - and .");
    }
    return text;
  }

  private static String namespace(String text) {
    if (!text.matches("\\w{1,200}") || text.equals("hbase")) {
      throw new IllegalArgumentException(
          "'" + text + "' cannot be the namespace; use letters, digits and _, other than 'hbase'");
    }
    return text;
  }

  /** Accepts the codecs in which a bulk load can write its files with no native library. */
  private static Optional<Algorithm> parseCompression(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "auto" -> Optional.empty();
      case "snappy" -> Optional.of(Algorithm.SNAPPY);
      case "lz4" -> Optional.of(Algorithm.LZ4);
      case "gz" -> Optional.of(Algorithm.GZ);
      case "none" -> Optional.of(Algorithm.NONE);
      default ->
          throw new IllegalArgumentException("'" + text + "' is not auto, snappy, lz4, gz or none");
    };
  }

  /** Parses a TTL. HBase stores a TTL as an int number of seconds, which limits its range. */
  private static Duration parseTtl(String text) {
    Duration ttl = Duration.ofMillis(Durations.parse(text));
    if (ttl.toSeconds() < 1 || ttl.toSeconds() > Integer.MAX_VALUE) {
      throw new IllegalArgumentException("'" + text + "' is not a length from 1s to 24855d");
    }
    return ttl;
  }
}
