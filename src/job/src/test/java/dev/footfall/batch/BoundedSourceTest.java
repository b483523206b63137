package dev.footfall.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

class BoundedSourceTest {
  private final List<Object> requests = new ArrayList<>();
  private final List<Object> emitted = new ArrayList<>();
  private final SourceReaderContext context = recording(SourceReaderContext.class, requests);
  private final ReaderOutput<String> out = recording(ReaderOutput.class, emitted);
  private final SourceReader<String, NumberSequenceSplit> reader =
      new BoundedSource<String>(
              8,
              split ->
                  CloseableIterator.adapterForIterator(
                      List.of(split + "a", split + "b").iterator()))
          .createReader(context);

  @Test
  void aReaderAsksForTheNextSplitWhenItHasFinishedOne() throws Exception {
    reader.start();
    reader.addSplits(splits(3));

    assertThat(drain()).isEqualTo(InputStatus.NOTHING_AVAILABLE);
    assertThat(requests).containsExactly("sendSplitRequest", "sendSplitRequest");
    assertThat(reader.isAvailable()).isNotDone();

    reader.notifyNoMoreSplits();

    assertThat(reader.isAvailable()).isDone();
    assertThat(drain()).isEqualTo(InputStatus.END_OF_INPUT);
    assertThat(emitted).containsExactly("3a", "3b");
  }

  @Test
  void aSpeculativeAttemptReadsEverySplitThatItIsSentUnasked() throws Exception {
    reader.start();
    reader.addSplits(splits(0, 4));
    reader.pollNext(out);
    reader.addSplits(splits(7));
    reader.notifyNoMoreSplits();

    assertThat(drain()).isEqualTo(InputStatus.END_OF_INPUT);
    assertThat(emitted).containsExactly("0a", "0b", "4a", "4b", "7a", "7b");
  }

  private InputStatus drain() throws Exception {
    InputStatus status;
    do {
      status = reader.pollNext(out);
    } while (status == InputStatus.MORE_AVAILABLE);
    return status;
  }

  private static List<NumberSequenceSplit> splits(int... numbers) {
    return IntStream.of(numbers).mapToObj(i -> new NumberSequenceSplit("" + i, i, i)).toList();
  }

  /** Records each call's first argument, or the method's name if it has none. */
  private static <T> T recording(Class<T> type, List<Object> calls) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              calls.add(arguments == null ? method.getName() : arguments[0]);
              return null;
            }));
  }
}
