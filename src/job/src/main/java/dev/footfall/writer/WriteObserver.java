package dev.footfall.writer;

/** Hears how a writer fares. Calls come from several threads and must not block. */
public interface WriteObserver {
  /** HBase has acknowledged a batch, this long after it was first sent. */
  void written(int rows, long millis);

  /** HBase has acknowledged a profile, this long after the event that changed it arrived. */
  void fresh(long millis);

  void retried(int rows);

  /** A cell was stored empty, or a row left out, because HBase cannot hold it. */
  void oversized();

  /** The writer has failed for good; its next call throws this. */
  void failed(RuntimeException cause);
}
