package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.SortRecord;
import dev.footfall.batch.SortedPass;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.file.CsvUse;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.ViewKey;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.commons.lang3.function.Failable;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;

/**
 * Runs the Flink batch job that computes a view's features at the as-of time of each label, and
 * writes the result to a file.
 *
 * <p>Only the labels' keys and as-of times are sent to the cluster. The job returns the features in
 * the labels' order, and this process reads the labels again to add their other columns.
 */
public record TrainingSet(Definitions definitions, View view, Labels labels) {
  private static final String LABELS = "footfall-labels";

  /**
   * The counts and warnings that the command reports.
   *
   * @param unknown how many labels had no earlier event for their key
   * @param warnings descriptions of the labels whose windows the events do not cover
   */
  public record Outcome(RunReport events, long labels, long unknown, List<String> warnings) {}

  /**
   * Runs the job and writes the output file. If no event is accepted, the file is left unchanged.
   */
  public Outcome write(
      StreamExecutionEnvironment environment,
      TrainingEvents events,
      Settings settings,
      Location output,
      CsvUse use)
      throws Exception {
    Path labelKeys = Files.createTempFile(LABELS, ".bin");
    TrainingRows rows = new TrainingRows(labels, view, OutputTable.Kind.of(output));
    try (OutputTable table = new OutputTable(output, rows.columns(), use)) {
      long[] asOfTimes = writeLabelKeys(labelKeys, label -> rows.check(label, table));
      LabelCoverage coverage = new LabelCoverage(view, asOfTimes);
      var unused = warnings(coverage, events, Map.of());
      environment.registerCachedFile(labelKeys.toUri().toString(), LABELS);
      try (CloseableIterator<byte[]> features =
          features(
              environment,
              new TrainingSources(definitions, view, settings).read(environment, events))) {
        JobClient job = environment.executeAsync("footfall training-set");
        labels.forEach(label -> table.write(rows.row(label, features)));
        if (features.hasNext()) {
          throw new FootfallException("The labels changed while they were read.");
        }
        Map<String, Object> counts = job.getJobExecutionResult().get().getAllAccumulatorResults();
        Outcome outcome =
            new Outcome(
                RunReport.of(counts),
                asOfTimes.length,
                rows.unknown(),
                warnings(coverage, events, counts));
        if (outcome.events().accepted() > 0) {
          table.commit();
        }
        return outcome;
      }
    } finally {
      Files.deleteIfExists(labelKeys);
    }
  }

  /**
   * Returns warnings about labels whose windows the events do not cover. For stored events it
   * throws instead, unless incomplete values are allowed. It is also called with no counts before
   * the job starts, to fail early on the history's gaps and TTL.
   */
  private List<String> warnings(
      LabelCoverage coverage, TrainingEvents events, Map<String, Object> counts) {
    if (events instanceof TrainingEvents.Stored stored) {
      List<String> problems =
          coverage.problems(
              stored.storedUntil(),
              measure ->
                  Math.max(
                      stored.completeFrom(view, measure),
                      (long)
                          counts.getOrDefault(
                              TrainingSources.COMPLETE_FROM + measure, Long.MIN_VALUE)));
      if (!problems.isEmpty() && !stored.allowIncomplete()) {
        throw new FootfallException(
            String.join("\n", problems)
                + "\nNothing was written. Leave those labels out, give the whole history with --input, or add --allow-incomplete.");
      }
      return problems;
    }
    long first = (long) counts.getOrDefault(FileSources.FIRST_EVENT, Long.MAX_VALUE);
    long early = first == Long.MAX_VALUE ? 0 : coverage.startingBefore(first);
    return early == 0
        ? List.of()
        : List.of(
            "%,d labels have a window that starts before the first event, at %s. The files are taken as the whole history."
                .formatted(early, Instant.ofEpochMilli(first)));
  }

  private CloseableIterator<byte[]> features(
      StreamExecutionEnvironment environment, DataStream<SortRecord> events) {
    DataStream<SortRecord> labelKeys =
        environment
            .fromSequence(0, 0)
            .flatMap(new ReadLabelKeys(), SortRecord.TYPE)
            .name("Read the labels");
    DataStream<SortRecord> results =
        new PointInTimeJoin(view)
            .over(List.of(events, labelKeys), "Windows " + view.name(), SortRecord.TYPE);
    return new InOrder()
        .over(
            List.of(results),
            "Restore the order",
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .setParallelism(1)
        .collectAsync();
  }

  /**
   * Writes each label's key and as-of time to a file for the job to read, and returns the as-of
   * times. It also checks each label, so that an error comes before the job runs.
   */
  private long[] writeLabelKeys(Path file, Consumer<Labels.Label> check) throws IOException {
    AtomicLong count = new AtomicLong();
    LongStream.Builder asOfTimes = LongStream.builder();
    ByteWriter bytes = new ByteWriter();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      labels.forEach(
          Failable.<Labels.Label>asConsumer(
              label -> {
                check.accept(label);
                asOfTimes.add(label.asOf());
                for (List<String> key : label.keys()) {
                  SortRecord.CODEC.write(
                      PointInTimeJoin.label(
                          ViewKey.of(key.toArray()), label.asOf(), count.getAndIncrement()),
                      bytes.clear());
                  out.writeInt(bytes.size());
                  out.write(bytes.array(), 0, bytes.size());
                }
              }));
      out.writeInt(0);
    }
    return asOfTimes.build().toArray();
  }

  private static final class ReadLabelKeys extends RichFlatMapFunction<Long, SortRecord> {
    @Override
    public void flatMap(Long once, Collector<SortRecord> out) throws IOException {
      Path file = getRuntimeContext().getDistributedCache().getFile(LABELS).toPath();
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
        for (int size = in.readInt(); size > 0; size = in.readInt()) {
          out.collect(SortRecord.CODEC.read(ByteReader.of(in.readNBytes(size))));
        }
      }
    }
  }

  /** Restores the labels' order. All results have the same key, and are sorted by row number. */
  private static final class InOrder extends SortedPass<byte[]> {
    @Override
    protected void visit(SortRecord record) {
      emit(record.bytes());
    }
  }
}
