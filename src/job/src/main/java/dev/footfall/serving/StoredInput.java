package dev.footfall.serving;

import dev.footfall.serving.Answer.InputRow;
import dev.footfall.store.hbase.Deadline;
import java.util.List;
import java.util.function.Supplier;

/** One input of a request view in HBase. It is safe for use by many threads. */
interface StoredInput {
  /** Reloads the input's metadata in the background if it has aged, so that no request waits. */
  void refresh();

  /** Loads what a first request would otherwise wait for, such as the places of the regions. */
  void warmUp(Deadline deadline);

  /** Prepares a reader, which may take as long as compiling some expressions. */
  Reader open();

  /** Reads the input for one request at a time. */
  interface Reader {
    /** Starts to read. The supplier waits, and gives a row for each key in the same order. */
    Supplier<List<InputRow>> start(List<List<String>> keys, long now, Deadline deadline);
  }
}
