package dev.footfall.writer;

import java.util.concurrent.atomic.AtomicInteger;

/** Counts what a writer reports. */
final class RecordingObserver implements WriteObserver {
  final AtomicInteger written = new AtomicInteger();
  final AtomicInteger retried = new AtomicInteger();
  final AtomicInteger oversized = new AtomicInteger();
  final AtomicInteger failed = new AtomicInteger();

  @Override
  public void written(int rows, long millis) {
    written.addAndGet(rows);
  }

  @Override
  public void retried(int rows) {
    retried.addAndGet(rows);
  }

  @Override
  public void oversized() {
    oversized.incrementAndGet();
  }

  @Override
  public void failed(RuntimeException cause) {
    failed.incrementAndGet();
  }

  @Override
  public void freshness(long millis) {}
}
