package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.batch.SortedPass;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.ViewKey;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.List;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions of the form "what values did this key of this input have just before this
 * time?". It receives one key's questions and {@link InputRecords} in time order, after any {@link
 * KeyMarks}.
 *
 * <p>A question carries a <em>reply</em>, which is any record. The answer is that record with these
 * bytes added: one for what was {@link Found}, and then, unless the key is NULL, the {@link
 * ExactValues} of the input's columns.
 *
 * <p>A record's sort order is twice its time, plus one unless it is a question. A question
 * therefore comes before the events of the same millisecond, and does not see them.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class PointInTimeJoin extends SortedPass<SortRecord> {
  private static final String NULL_KEY = "?";

  private final LookupInputs inputs;
  private transient List<KeyHistory> histories;
  private transient LongCounter nulled;
  private transient @Nullable KeyHistory history;
  private transient boolean hasRecords;

  /** The last values of the current key. A ranking's labels ask for one user and time in a row. */
  private transient KeyHistory.@Nullable Values last;

  PointInTimeJoin(LookupInputs inputs) {
    this.inputs = inputs;
  }

  /** Returns a question about the input at this index. The key is each column's text. */
  static SortRecord question(int input, @Nullable List<String> key, long asOf, SortRecord reply) {
    ByteWriter bytes = new ByteWriter();
    SortRecord.CODEC.write(reply, bytes);
    // The replies' keys spread the questions that have no key over the tasks.
    String sortKey =
        key == null
            ? NULL_KEY + reply.key()
            : InputRecords.sortKey(input, ViewKey.of(key.toArray()));
    return new SortRecord(sortKey, 2 * asOf, bytes.toArray());
  }

  @Override
  public void open() {
    JobClasses.releaseWith(getRuntimeContext());
    ClassLoader userCode = getRuntimeContext().getUserCodeClassLoader();
    histories =
        inputs.list().stream()
            .<KeyHistory>map(
                input ->
                    input.keyed()
                        ? new KeyHistory.OfTable(input.columns())
                        : new KeyHistory.OfView(inputs.view(input), userCode))
            .toList();
    nulled = getRuntimeContext().getLongCounter(RunReport.NULLED);
  }

  @Override
  protected void visit(SortRecord record) {
    if (record.key().startsWith(NULL_KEY)) {
      answer(record, Found.NULL_KEY, new byte[0]);
      return;
    } else if (record.order() == KeyMarks.ORDER) {
      hasRecords = true;
      return;
    }
    KeyHistory key = history == null ? start(record) : history;
    if (record.order() % 2 != 0) {
      hasRecords = true;
      key.add(record);
      return;
    }
    long asOf = record.order() / 2;
    KeyHistory.Values values = last != null && last.asOf() == asOf ? last : key.at(asOf);
    last = values;
    nulled.add((long) values.failures());
    Found absence = hasRecords ? Found.AT_OTHER_TIMES : Found.NOTHING;
    answer(record, values.present() ? Found.ROW : absence, values.bytes());
  }

  @Override
  protected void endOfKey() {
    if (history != null) {
      history.end();
    }
    history = null;
    last = null;
    hasRecords = false;
  }

  private KeyHistory start(SortRecord first) {
    KeyHistory started = histories.get(InputRecords.input(first));
    started.start(InputRecords.key(first));
    history = started;
    return started;
  }

  private void answer(SortRecord question, Found found, byte[] values) {
    SortRecord reply = SortRecord.CODEC.read(ByteReader.of(question.bytes()));
    byte[] bytes = found.write(new ByteWriter().write(reply.bytes())).write(values).toArray();
    emit(new SortRecord(reply.key(), reply.order(), bytes));
  }
}
