package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.batch.SortedPass;
import dev.footfall.eval.RequestEvaluator;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.RequestView.Lookup;
import dev.footfall.feature.RequestView.Scoring;
import dev.footfall.feature.RequestView.Step;
import dev.footfall.pipeline.runtime.JobClasses;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.value.ByteWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Adds the stages that compute a view for {@link RequestRows}. Each round of lookups is one sorted
 * pass over its questions and the records of its inputs. A round with several lookups needs a
 * second sort, which brings each row's answers together.
 */
record RequestPasses(TrainingView view) {
  /**
   * Returns the rows' results, in the order of their numbers.
   *
   * @param history the {@link InputRecords} of all the inputs, or null if there are no inputs
   */
  DataStream<byte[]> over(
      DataStream<SortRecord> requests, @Nullable DataStream<SortRecord> history) {
    RequestView query = view.query();
    DataStream<SortRecord> rows = requests;
    for (int i = 0; i < query.rounds().size(); i++) {
      List<Step> round = query.rounds().get(i);
      if (round.stream().anyMatch(Lookup.class::isInstance)) {
        rows = lookUp(rows, i, Objects.requireNonNull(history));
      }
      if (round.stream().anyMatch(Scoring.class::isInstance)) {
        rows = rows.transform("Score", SortRecord.TYPE, new Score(query, i));
      }
    }
    return new InOrder()
        .over(
            List.of(rows.transform("Outputs", SortRecord.TYPE, new Outputs(query))),
            "Restore the order",
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .setParallelism(1);
  }

  private DataStream<SortRecord> lookUp(
      DataStream<SortRecord> rows, int round, DataStream<SortRecord> history) {
    RequestView query = view.query();
    List<Lookup> lookups = Lookup.among(query.rounds().get(round));
    List<String> names = lookups.stream().map(each -> query.input(each).name()).distinct().toList();
    DataStream<SortRecord> answers =
        new PointInTimeJoin(view.inputs())
            .over(
                List.of(
                    recordsFor(lookups, history),
                    rows.transform("Keys", SortRecord.TYPE, new Ask(query, round))),
                "Look up " + String.join(", ", names),
                SortRecord.TYPE);
    return lookups.size() == 1
        ? answers
        : new Gather().over(List.of(answers), "Gather the answers", SortRecord.TYPE);
  }

  private DataStream<SortRecord> recordsFor(List<Lookup> lookups, DataStream<SortRecord> history) {
    if (lookups.size() == view.query().lookups().size()) {
      return history;
    }
    BitSet inputs = new BitSet();
    lookups.forEach(lookup -> inputs.set(lookup.input()));
    // Each output of a task reserves 16 MB of network memory, which a few rounds would exhaust.
    // Flink writes one output for all the consumers that rebalance it.
    return history.rebalance().filter(record -> inputs.get(InputRecords.input(record)));
  }

  /** An operator that evaluates some of the view's expressions, and counts those that fail. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private abstract static class Stage extends AbstractStreamOperator<SortRecord>
      implements OneInputStreamOperator<SortRecord, SortRecord> {
    final RequestView query;
    transient RequestEvaluator evaluator;
    transient RequestRows rows;

    Stage(RequestView query) {
      this.query = query;
    }

    @Override
    public void open() {
      JobClasses.releaseWith(getRuntimeContext());
      evaluator = new RequestEvaluator(query, getRuntimeContext().getUserCodeClassLoader());
      rows = new RequestRows(query);
    }

    @Override
    public void finish() {
      getRuntimeContext().getLongCounter(RunReport.NULLED).add(evaluator.failures());
    }

    final void emit(SortRecord record) {
      output.collect(new StreamRecord<>(record));
    }
  }

  /** Asks one question for each lookup of a round. The first one carries the row. */
  private static final class Ask extends Stage {
    private final List<Lookup> lookups;

    Ask(RequestView query, int round) {
      super(query);
      lookups = Lookup.among(query.rounds().get(round));
    }

    @Override
    public void processElement(StreamRecord<SortRecord> element) {
      SortRecord record = element.getValue();
      @Nullable Object[] cells = rows.read(record).cells();
      long now = ((Instant) Objects.requireNonNull(cells[query.nowCell()])).toEpochMilli();
      for (int i = 0; i < lookups.size(); i++) {
        Lookup lookup = lookups.get(i);
        SortRecord reply = new SortRecord(record.key(), i, i == 0 ? record.bytes() : new byte[0]);
        emit(PointInTimeJoin.question(lookup.input(), evaluator.key(lookup, cells), now, reply));
      }
    }
  }

  /** Joins the bytes of each row's answers, in the order of the lookups. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Gather extends SortedPass<SortRecord> {
    private transient ByteWriter bytes;
    private transient String number;

    @Override
    public void open() {
      bytes = new ByteWriter();
    }

    @Override
    protected void visit(SortRecord answer) {
      number = answer.key();
      bytes.write(answer.bytes());
    }

    @Override
    protected void endOfKey() {
      emit(new SortRecord(number, 0, bytes.toArray()));
      bytes.clear();
    }
  }

  /** Calls the models of a round, for a batch of rows at a time. */
  private static final class Score extends Stage {
    private static final int BATCH_ROWS = 512;

    private final List<Scoring> scorings;
    private final List<SortRecord> batch = new ArrayList<>();

    Score(RequestView query, int round) {
      super(query);
      scorings =
          query.rounds().get(round).stream()
              .filter(Scoring.class::isInstance)
              .map(Scoring.class::cast)
              .toList();
    }

    @Override
    public void processElement(StreamRecord<SortRecord> element) {
      batch.add(element.getValue());
      if (batch.size() == BATCH_ROWS) {
        scoreBatch();
      }
    }

    @Override
    public void finish() {
      scoreBatch();
      super.finish();
    }

    private void scoreBatch() {
      List<@Nullable Object[]> cells = new ArrayList<>(batch.size());
      batch.forEach(record -> cells.add(rows.read(record).cells()));
      scorings.forEach(scoring -> evaluator.score(scoring, cells));
      for (int i = 0; i < batch.size(); i++) {
        emit(rows.withScores(batch.get(i), scorings, cells.get(i)));
      }
      batch.clear();
    }
  }

  /** Computes the outputs. All results have the same key, and their rows' numbers as the order. */
  private static final class Outputs extends Stage {
    Outputs(RequestView query) {
      super(query);
    }

    @Override
    public void processElement(StreamRecord<SortRecord> element) {
      RequestRows.Row row = rows.read(element.getValue());
      byte[] result =
          rows.writeResult(new RequestRows.Row(evaluator.outputs(row.cells()), row.found()));
      emit(new SortRecord("", Long.parseLong(element.getValue().key()), result));
    }
  }

  private static final class InOrder extends SortedPass<byte[]> {
    @Override
    protected void visit(SortRecord record) {
      emit(record.bytes());
    }
  }
}
