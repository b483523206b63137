package dev.footfall.batch;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.CloseableIterator;

/**
 * A Flink source with a fixed number of splits, each of which is read through an iterator. A task
 * asks for another split when it has finished one, so faster tasks read more of them.
 *
 * <p>A split is only a number, which lets this class reuse the enumerator and the serializers of
 * Flink's {@link NumberSequenceSource}. Readers cannot be checkpointed: after a failure, Flink
 * reads the failed task's splits again from their start.
 */
record BoundedSource<T>(int splits, Opener<T> opener)
    implements Source<T, NumberSequenceSplit, Collection<NumberSequenceSplit>> {
  private static final NumberSequenceSource NUMBERS = new NumberSequenceSource(0, 0);

  /** Opens a split, on the task that reads it. Splits are numbered from 0. */
  interface Opener<T> extends Serializable {
    CloseableIterator<T> open(int split) throws IOException;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context) {
    return restoreEnumerator(
        context,
        IntStream.range(0, splits)
            .mapToObj(i -> new NumberSequenceSplit(Integer.toString(i), i, i))
            .toList());
  }

  @Override
  public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> restoreEnumerator(
      SplitEnumeratorContext<NumberSequenceSplit> context, Collection<NumberSequenceSplit> unread) {
    return NUMBERS.restoreEnumerator(context, unread);
  }

  @Override
  public SimpleVersionedSerializer<NumberSequenceSplit> getSplitSerializer() {
    return NUMBERS.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Collection<NumberSequenceSplit>>
      getEnumeratorCheckpointSerializer() {
    return NUMBERS.getEnumeratorCheckpointSerializer();
  }

  @Override
  public SourceReader<T, NumberSequenceSplit> createReader(SourceReaderContext context) {
    return new Reader(context);
  }

  private final class Reader implements SourceReader<T, NumberSequenceSplit> {
    private final SourceReaderContext context;
    private CloseableIterator<T> records = CloseableIterator.empty();

    /** Usually holds one split. A speculative attempt receives all of its task's splits at once. */
    private final Deque<NumberSequenceSplit> unread = new ArrayDeque<>();

    private CompletableFuture<Void> available = new CompletableFuture<>();
    private boolean reading;
    private boolean noMoreSplits;

    Reader(SourceReaderContext context) {
      this.context = context;
    }

    @Override
    public void start() {
      context.sendSplitRequest();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> out) throws Exception {
      if (!reading) {
        if (unread.isEmpty()) {
          available = available.isDone() ? new CompletableFuture<>() : available;
          return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
        records = opener.open((int) unread.remove().from());
        reading = true;
      }
      if (records.hasNext()) {
        out.collect(records.next());
      } else {
        records.close();
        reading = false;
        if (unread.isEmpty() && !noMoreSplits) {
          context.sendSplitRequest();
        }
      }
      return InputStatus.MORE_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return available;
    }

    @Override
    public void addSplits(List<NumberSequenceSplit> assigned) {
      unread.addAll(assigned);
      available.complete(null);
    }

    @Override
    public void notifyNoMoreSplits() {
      noMoreSplits = true;
      available.complete(null);
    }

    @Override
    public List<NumberSequenceSplit> snapshotState(long checkpoint) {
      throw new UnsupportedOperationException("A job that reads this source takes no checkpoints");
    }

    @Override
    public void close() throws Exception {
      records.close();
    }
  }
}
