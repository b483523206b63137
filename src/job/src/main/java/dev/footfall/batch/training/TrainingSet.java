package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.SortRecord;
import dev.footfall.config.Settings;
import dev.footfall.file.CsvUse;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.pipeline.runtime.RunReport;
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
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Runs the Flink batch job that computes a view at the as-of time of each label, and writes the
 * result to a file.
 *
 * <p>Only the labels' requests and as-of times are sent to the cluster. The job returns the outputs
 * in the labels' order, and this process reads the labels again to add their other columns.
 *
 * @param allowEmpty whether to write the file even if there are no events at all
 */
public record TrainingSet(TrainingView view, Labels labels, boolean allowEmpty) {
  private static final String LABELS = "footfall-labels";

  /**
   * The counts and warnings that the command reports.
   *
   * @param unknown by the name of each input, how many labels had no earlier event or no row in it
   * @param warnings descriptions of the labels whose windows the events do not cover
   */
  public record Outcome(
      RunReport events, long labels, Map<String, Long> unknown, List<String> warnings) {}

  /**
   * Runs the job and writes the output file. If the view reads events and none is accepted, the
   * file is left unchanged.
   *
   * @param events null if the view has no inputs
   */
  public Outcome write(
      StreamExecutionEnvironment environment,
      @Nullable TrainingEvents events,
      Settings settings,
      Location output,
      CsvUse use)
      throws Exception {
    Path requests = Files.createTempFile(LABELS, ".bin");
    TrainingRows rows = new TrainingRows(labels, view, OutputTable.Kind.of(output));
    try (OutputTable table = new OutputTable(output, rows.columns(), use)) {
      long[] asOfTimes = writeRequests(requests, label -> rows.check(label, table));
      LabelCoverage coverage = new LabelCoverage(view, asOfTimes);
      var unused = warnings(coverage, events, Map.of());
      environment.registerCachedFile(requests.toUri().toString(), LABELS);
      try (CloseableIterator<byte[]> results = results(environment, events, settings)) {
        JobClient job = environment.executeAsync("footfall training-set");
        labels.forEach(label -> table.write(rows.row(label, results)));
        if (results.hasNext()) {
          throw new FootfallException("The labels changed while they were read.");
        }
        Map<String, Object> counts = job.getJobExecutionResult().get().getAllAccumulatorResults();
        Outcome outcome =
            new Outcome(
                RunReport.of(counts),
                asOfTimes.length,
                rows.unknown(),
                warnings(coverage, events, counts));
        if (events == null || outcome.events().succeeded(allowEmpty)) {
          table.commit();
        }
        return outcome;
      }
    } finally {
      Files.deleteIfExists(requests);
    }
  }

  /**
   * Returns warnings about labels whose windows the events do not cover. For stored events it
   * throws instead, unless incomplete values are allowed. It is also called with no counts before
   * the job starts, to fail early on the history's gaps and TTL.
   */
  private List<String> warnings(
      LabelCoverage coverage, @Nullable TrainingEvents events, Map<String, Object> counts) {
    if (events instanceof TrainingEvents.Stored stored) {
      List<String> problems =
          coverage.problems(
              stored.storedUntil(),
              column ->
                  Math.max(
                      stored.completeFrom().getOrDefault(column.id(), Long.MIN_VALUE),
                      TrainingSources.completeFrom(counts, column)));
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

  private CloseableIterator<byte[]> results(
      StreamExecutionEnvironment environment, @Nullable TrainingEvents events, Settings settings) {
    DataStream<SortRecord> history =
        events == null
            ? null
            : new TrainingSources(view.inputs(), settings).read(environment, events);
    DataStream<SortRecord> requests =
        environment
            .fromSequence(0, 0)
            .flatMap(new ReadRequests(), SortRecord.TYPE)
            .name("Read the labels");
    if (history != null && labels.spellings().vary()) {
      history = history.flatMap(new KeyMarks(), SortRecord.TYPE).name("Mark the keys");
    }
    return new RequestPasses(view).over(requests, history).collectAsync();
  }

  /**
   * Writes each label's requests to a file for the job to read, and returns the as-of times. It
   * also checks each label, so that an error comes before the job runs.
   */
  private long[] writeRequests(Path file, Consumer<Labels.Label> check) throws IOException {
    RequestRows rows = new RequestRows(view.query());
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
                for (@Nullable Object[] request : label.requests()) {
                  SortRecord.CODEC.write(
                      rows.start(count.getAndIncrement(), request, label.asOf()), bytes.clear());
                  out.writeInt(bytes.size());
                  out.write(bytes.array(), 0, bytes.size());
                }
              }));
      out.writeInt(0);
    }
    return asOfTimes.build().toArray();
  }

  private static final class ReadRequests extends RichFlatMapFunction<Long, SortRecord> {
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
}
