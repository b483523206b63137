package dev.footfall.format;

import dev.footfall.event.Envelope;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.event.Version;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserKeys;
import dev.footfall.schema.ViewKey;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds the row of a keyed table's record: it finds the key, and decides the version time. This is
 * the per-event path.
 */
final class VersionBuilder implements RowBuilder {
  private final String name;
  private final boolean changeLog;
  private final RowCells row;
  private final RecordKeys kafkaKeys;
  private final int[] key;
  private final int user;
  private final boolean ownedByKey;
  private final String[] sources;
  private final int ownTime;
  private final int versionTime;

  VersionBuilder(EventTable table, RowCells row) {
    this.row = row;
    name = table.name();
    changeLog = table.format().changeLog();
    kafkaKeys = new RecordKeys(table);
    key = table.primaryKey().stream().mapToInt(table::indexOf).toArray();
    user = table.indexOf(EventTable.USER_ID);
    ownedByKey = UserKeys.followsFromKey(table);
    sources = table.fields().stream().map(EventTable.Field::source).toArray(String[]::new);
    ownTime = table.indexOf(EventTable.EVENT_TIME);
    versionTime = table.indexOf(EventTable.VERSION_TIME);
  }

  @Override
  public EventRow read(RawRecord record, RecordFormat.Part part, long arrival) {
    @Nullable Object[] cells = row.blank();
    @Nullable SentValue[] sent = row.blankSent();
    String undeclared = part.read(cells, sent);
    Change change = part.change();
    if (change.deletes()) {
      return deletion(record, change, cells, arrival);
    }
    String text = key(cells);
    if (ownTime >= 0 && cells[ownTime] != null) {
      row.time(cells, ownTime);
    }
    row.compute(cells, null);
    long time = logTime(record, change, arrival);
    long observedAt = 0;
    Version.Timing timing;
    // In a database, a row that has never been updated often has no time of its last update.
    if (versionTime >= 0 && (cells[versionTime] != null || !changeLog)) {
      time = row.time(cells, versionTime);
      timing = change.sequence().length > 0 ? Version.Timing.COLUMN : Version.Timing.FINAL;
    } else if (change.kind() == Change.Kind.SNAPSHOT && time != Version.ALL_TIME) {
      observedAt = time;
      time = Version.ALL_TIME;
      timing = Version.Timing.SNAPSHOT;
    } else if (changeLog && time == Version.ALL_TIME && change.kind() == Change.Kind.ROW) {
      // A dump is older than the log's changes, even if it is read after them.
      timing = Version.Timing.FINAL;
    } else {
      timing = timing(change);
    }
    RowBuilder.refuseFuture("the version time", Math.max(time, observedAt), arrival);
    Version version =
        new Version(
            false,
            change.sequence(),
            timing,
            observedAt,
            change.unchanged(),
            row.id(cells, user),
            change.unchanged().isEmpty() ? null : formerKey(record.envelope()));
    return new EventRow(cells, sent, text, name, time, null, undeclared, version);
  }

  @Override
  public EventRow restore(
      Event event,
      @Nullable Object[] cells,
      @Nullable String undeclared,
      @Nullable Map<String, Rejection> failed) {
    Version version = Objects.requireNonNull(event.version());
    if (!version.deleted()) {
      row.compute(cells, failed);
    }
    return new EventRow(
        cells, row.blankSent(), event.user(), name, event.time(), null, undeclared, version);
  }

  private EventRow deletion(
      RawRecord record, Change change, @Nullable Object[] before, long arrival) {
    @Nullable Object[] cells = row.blank();
    for (int column : key) {
      cells[column] = before[column];
    }
    kafkaKeys.complete(record.envelope(), cells);
    long time = logTime(record, change, arrival);
    if (versionTime >= 0 && before[versionTime] instanceof Instant last) {
      // A row from further ahead than that was rejected, so it cannot outlast its deletion.
      boolean accepted = last.isBefore(Instant.ofEpochMilli(arrival + Limits.FUTURE_MILLIS));
      time = accepted ? Math.max(time, last.toEpochMilli()) : time;
    }
    RowBuilder.refuseFuture("the version time", time, arrival);
    Version version =
        new Version(
            true,
            change.sequence(),
            versionTime >= 0 ? Version.Timing.ARRIVAL : timing(change),
            0,
            Set.of(),
            ownedByKey ? owner(cells) : null);
    return new EventRow(cells, row.blankSent(), key(cells), name, time, null, null, version);
  }

  /** Such a deletion names its user, so that an erasure covers it. Its own cells stay NULL. */
  private @Nullable String owner(@Nullable Object[] deleted) {
    @Nullable Object[] cells = deleted.clone();
    if (user < sources.length) {
      for (int column : key) {
        cells[user] =
            sources[column].equalsIgnoreCase(sources[user]) ? deleted[column] : cells[user];
      }
    }
    row.compute(cells, new HashMap<>());
    return row.id(cells, user);
  }

  /** Debezium sends a change of the key as a deletion, and an insertion that names the old key. */
  private @Nullable String formerKey(Envelope envelope) {
    for (Envelope.Header header : envelope.headers()) {
      if (header.name().equals(DebeziumFormat.FORMER_KEY_HEADER) && header.value() != null) {
        @Nullable Object[] cells = row.blank();
        kafkaKeys.complete(
            new Envelope(header.value(), List.of(), envelope.timestamp(), null), cells);
        return key(cells);
      }
    }
    return null;
  }

  private static long logTime(RawRecord record, Change change, long arrival) {
    long inKafka = record.envelope().timestamp();
    if (change.time() != Change.NO_TIME) {
      return change.time();
    }
    return record.isFromFile() ? Version.ALL_TIME : inKafka < 0 ? arrival : inKafka;
  }

  private static Version.Timing timing(Change change) {
    return change.time() != Change.NO_TIME && change.timeFollowsLog()
        ? Version.Timing.FINAL
        : Version.Timing.ARRIVAL;
  }

  /** One of several columns may be empty text, as it may in a database. */
  private String key(@Nullable Object[] cells) {
    Object[] values = new Object[key.length];
    for (int i = 0; i < key.length; i++) {
      Object value = cells[key[i]];
      if (value == null || (row.id(cells, key[i]) == null && key.length == 1)) {
        throw row.missing(key[i]).in("the primary key");
      }
      values[i] = value;
    }
    return ViewKey.of(values);
  }
}
