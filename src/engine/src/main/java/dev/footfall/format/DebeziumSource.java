package dev.footfall.format;

import dev.footfall.event.text.Numbers;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.value.ByteWriter;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the time and the place of a change from Debezium's {@code source} block.
 *
 * <p>PostgreSQL's {@code lsn} and Oracle's {@code scn} do not order a whole log, because
 * transactions interleave. They do order the changes of one key, which hold its lock in turn.
 */
final class DebeziumSource {
  private static final int HEX = 16;

  private DebeziumSource() {}

  /** This is the per-event path. */
  static Change change(Change.Kind kind, Map<?, ?> source) {
    ByteWriter sequence = new ByteWriter();
    boolean binlog = false;
    if (source.get("file") instanceof String file && !file.isEmpty()) {
      // MySQL and MariaDB time a change by its statement's start, before any wait for a lock.
      binlog = true;
      append(file.substring(file.lastIndexOf('.') + 1), sequence);
      append(source.get("pos"), sequence);
      append(source.get("row"), sequence);
    } else if (source.get("commit_lsn") instanceof String commit && commit.indexOf(':') > 0) {
      appendHex(commit, sequence);
      appendHex(source.get("change_lsn"), sequence);
      append(source.get("event_serial_no"), sequence);
    } else {
      append(source.get("lsn"), sequence);
      append(source.get("scn"), sequence);
    }
    return new Change(
        kind, Change.timeOf(source.get(ConnectTypes.TIME)), sequence.toArray(), !binlog, Set.of());
  }

  /** Other connectors give these names to other things, which then order nothing. */
  private static void append(@Nullable Object tree, ByteWriter sequence) {
    String text = tree == null ? "" : Numbers.asText(tree.toString());
    boolean digits = !text.isEmpty();
    for (int i = 0; i < text.length(); i++) {
      digits &= Character.isDigit(text.charAt(i));
    }
    if (digits) {
      sequence.writeOrdered(Change.number(text));
    }
  }

  /** SQL Server and Db2 write a position as {@code 00000027:00000758:0005}. */
  private static void appendHex(@Nullable Object tree, ByteWriter sequence) {
    if (tree instanceof String position && position.indexOf(':') > 0) {
      for (String part : position.split(":", -1)) {
        sequence.writeOrdered(Long.parseUnsignedLong(part, HEX));
      }
    }
  }
}
