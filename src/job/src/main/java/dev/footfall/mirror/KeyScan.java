package dev.footfall.mirror;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisNode;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** Lists a server's keys in steps that are short enough not to hold up its readers. */
public final class KeyScan {
  private static final Duration STEP_TIMEOUT = Duration.ofSeconds(5);

  private KeyScan() {}

  /** Passes on, at least once, every key that matches throughout the scan. No page is empty. */
  static void forEachPage(RedisNode node, byte[] pattern, Consumer<List<byte[]>> action) {
    whilePages(
        node,
        pattern,
        page -> {
          action.accept(page);
          return true;
        });
  }

  /**
   * Like {@link #forEachPage}, but ends, and returns false, as soon as the action returns false.
   */
  public static boolean whilePages(RedisNode node, byte[] pattern, Predicate<List<byte[]>> action) {
    ScanParams params = new ScanParams().match(pattern).count(2 * Shard.ROWS_PER_CALL);
    byte[] cursor = ScanParams.SCAN_POINTER_START_BINARY;
    String runId = null;
    ScanResult<byte[]> page;
    do {
      try (RedisConnection connection = node.borrow(Deadline.in(STEP_TIMEOUT))) {
        // A cursor means nothing to another process.
        boolean continues = connection.runId().equals(runId);
        runId = connection.runId();
        page =
            new Jedis(connection)
                .scan(continues ? cursor : ScanParams.SCAN_POINTER_START_BINARY, params);
      }
      if (!page.getResult().isEmpty() && !action.test(page.getResult())) {
        return false;
      }
      cursor = page.getCursorAsBytes();
    } while (!page.isCompleteIteration());
    return true;
  }
}
