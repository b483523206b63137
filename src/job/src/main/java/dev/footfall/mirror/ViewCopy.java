package dev.footfall.mirror;

import dev.footfall.mirror.Shard.Reply;
import dev.footfall.mirror.Shard.Status;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.mirror.MirrorKeys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Copies one owner's rows from HBase to the shards whose generation lacks them, in one scan, and
 * then sweeps those shards. A step that throws can be repeated. This class is not thread-safe.
 */
final class ViewCopy {
  private final MirrorKeys keys;
  private final Function<KeyRange, ScanPage<EncodedRow>> source;
  private final MirrorMetrics metrics;

  /** The shards that take rows, with their latest replies. */
  private final Map<Shard, Reply> filling = new HashMap<>();

  /** The shards that only remain to be swept, with their generations. */
  private final Map<Shard, Long> filled = new HashMap<>();

  private @Nullable KeyRange rest = KeyRange.ALL;

  /**
   * Finds the shards that need a copy. One without a gate is left for later, since a writer that
   * has yet to join would begin another generation.
   *
   * @param source reads the first rows of a range from HBase
   */
  ViewCopy(
      List<Shard> shards, Function<KeyRange, ScanPage<EncodedRow>> source, MirrorMetrics metrics) {
    this.keys = shards.get(0).keys();
    this.source = source;
    this.metrics = metrics;
    for (Shard shard : shards) {
      Reply reply = shard.call("inspect");
      if (reply.status() == Status.OK && reply.open() && !reply.copied()) {
        filling.put(shard, reply);
      }
    }
  }

  boolean isDone() {
    return filling.isEmpty() && filled.isEmpty();
  }

  /** Copies a page of rows, or finishes a shard. */
  void step() {
    if (rest != null && !filling.isEmpty()) {
      copyPage(rest);
      return;
    }
    filling.forEach((shard, reply) -> filled.put(shard, reply.generation()));
    filling.clear();
    for (Shard shard : filled.keySet().stream().limit(1).toList()) {
      shard.sweep();
      shard.call("finish", filled.getOrDefault(shard, 0L));
      filled.remove(shard);
    }
  }

  private void copyPage(KeyRange range) {
    long began = System.nanoTime();
    ScanPage<EncodedRow> page = source.apply(range);
    Map<Integer, List<EncodedRow>> byShard =
        page.items().stream().collect(Collectors.groupingBy(row -> keys.shardOf(row.key())));
    boolean stored = true;
    for (Shard shard : List.copyOf(filling.keySet())) {
      for (List<EncodedRow> rows : calls(byShard.getOrDefault(shard.index(), List.of()))) {
        stored &= store(shard, rows, began);
      }
    }
    rest = stored ? page.rest() : range;
  }

  /** Returns false if the rows must be read again. */
  private boolean store(Shard shard, List<EncodedRow> rows, long readNanos) {
    Reply known = filling.get(shard);
    if (known == null) {
      return true;
    }
    long generation = known.generation();
    Reply reply = shard.store("copy", rows, generation, generation, known.timeAt(readNanos));
    filling.put(shard, reply);
    switch (reply.status()) {
      case LOST -> filling.remove(shard);
      case EVICTED -> {
        filling.remove(shard);
        filled.put(shard, generation);
      }
      case OK -> metrics.copied(rows.size());
      default -> {
        return false;
      }
    }
    return true;
  }

  private static List<List<EncodedRow>> calls(List<EncodedRow> rows) {
    List<List<EncodedRow>> calls = new ArrayList<>();
    int from = 0;
    long bytes = 0;
    for (int to = 1; to <= rows.size(); to++) {
      bytes += rows.get(to - 1).bytes();
      if (to == rows.size() || to - from == Shard.ROWS_PER_CALL || bytes >= Shard.BYTES_PER_CALL) {
        calls.add(rows.subList(from, to));
        from = to;
        bytes = 0;
      }
    }
    return calls;
  }
}
