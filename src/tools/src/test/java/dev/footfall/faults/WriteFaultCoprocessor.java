package dev.footfall.faults;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.wal.WALEdit;

/**
 * An HBase coprocessor that injects write faults. It blocks the first write for the user {@code
 * held} until a later value has been stored. For all other users, it fails every fortieth write
 * after the write has been applied. Each kind of fault creates a marker file, so that the test can
 * tell that it happened.
 */
public final class WriteFaultCoprocessor implements RegionCoprocessor, RegionObserver {
  static final String FOLDER = "write-faults.folder";

  private final AtomicBoolean holding = new AtomicBoolean();
  private final CountDownLatch overtaken = new CountDownLatch(1);
  private final AtomicLong writes = new AtomicLong();
  private volatile Put held;

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void prePut(
      ObserverContext<RegionCoprocessorEnvironment> context,
      Put put,
      WALEdit edit,
      Durability durability)
      throws IOException {
    if (heldUserCount(put) == 1 && holding.compareAndSet(false, true)) {
      held = put;
      writeMarker(context, "holding");
      try {
        overtaken.await(60, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }
  }

  @Override
  public void postPut(
      ObserverContext<RegionCoprocessorEnvironment> context,
      Put put,
      WALEdit edit,
      Durability durability)
      throws IOException {
    if (heldUserCount(put) == 2) {
      overtaken.countDown();
    } else if (put == held && overtaken.getCount() == 0) {
      writeMarker(context, "overtaken");
    } else if (heldUserCount(put) < 0 && writes.incrementAndGet() % 40 == 0) {
      writeMarker(context, "dropped");
      throw new IOException("The acknowledgement is lost");
    }
  }

  /**
   * Returns the {@code stat:ever} count in a write for the user {@code held}, or -1 for any other
   * write.
   */
  private static long heldUserCount(Put put) {
    List<Cell> cells = put.get(Bytes.toBytes("cf"), Bytes.toBytes("stat:ever"));
    return !Bytes.toString(put.getRow()).endsWith("-held") || cells.isEmpty()
        ? -1
        : Bytes.toLong(CellUtil.cloneValue(cells.get(0)));
  }

  private static void writeMarker(
      ObserverContext<RegionCoprocessorEnvironment> context, String what) throws IOException {
    Files.writeString(Path.of(context.getEnvironment().getConfiguration().get(FOLDER), what), "");
  }
}
