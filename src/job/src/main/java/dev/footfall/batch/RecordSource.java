package dev.footfall.batch;

import dev.footfall.FootfallException;
import dev.footfall.event.Position;
import dev.footfall.feature.Definitions;
import dev.footfall.file.InputFile;
import dev.footfall.file.Location;
import dev.footfall.file.RecordFiles;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;

/**
 * The Flink source of event files. It presents files as if they were a Kafka topic: each split is a
 * partition, whose records are numbered from offset 0. The operator that follows must be chained to
 * the source, because a {@link SourceRecord} cannot be serialized.
 */
public final class RecordSource {

  private RecordSource() {}

  /**
   * Reads the inputs one after another, keyed tables first so that joins know all their versions.
   * Each one's files are read in order, as its table's partition 0.
   */
  public static DataStream<SourceRecord> inOrder(
      StreamExecutionEnvironment environment, Definitions definitions, List<TableInput> given) {
    List<TableInput> inputs =
        given.stream().sorted(Comparator.comparing(input -> !input.table().keyed())).toList();
    List<Integer> tables =
        inputs.stream().map(input -> definitions.indexOf(input.table().name())).toList();
    return add(
        environment,
        inputs.size(),
        split ->
            numbered(
                RecordFiles.open(inputs.get(split).path(), inputs.get(split).table()),
                tables.get(split),
                0));
  }

  /**
   * Reads one table's files in parallel. A record's partition is the index of its file, and the
   * record must be decoded with the {@link Input#table} of that file.
   */
  static DataStream<SourceRecord> inParallel(StreamExecutionEnvironment environment, Input input) {
    return add(
        environment,
        input.files.size(),
        split -> numbered(RecordFiles.open(input.file(split), input.table(split)), 0, split));
  }

  private static DataStream<SourceRecord> add(
      StreamExecutionEnvironment environment,
      int splits,
      BoundedSource.Opener<SourceRecord> opener) {
    environment.configure(new Configuration().set(PipelineOptions.OPERATOR_CHAINING, true));
    return environment.fromSource(
        new BoundedSource<>(splits, opener),
        WatermarkStrategy.noWatermarks(),
        "Files",
        SourceRecord.TYPE);
  }

  private static CloseableIterator<SourceRecord> numbered(
      RecordFiles records, int table, int partition) {
    return new CloseableIterator<>() {
      private long offset;

      @Override
      public boolean hasNext() {
        return records.hasNext();
      }

      @Override
      public SourceRecord next() {
        return new SourceRecord.Received(
            table, records.next(), new Position(partition, offset++), System.currentTimeMillis());
      }

      @Override
      public void close() {
        records.close();
      }
    };
  }

  /** A file or folder that the client and every TaskManager must see at the same path. */
  static final class Input implements Serializable {
    private static final long serialVersionUID = 1L;

    private final List<InputFile> files;
    private final EventTable table;

    Input(Location input, EventTable table) {
      this.files = InputFile.list(input.absolute());
      this.table = table;
    }

    EventTable table(int file) throws IOException {
      return RecordFiles.losslessTable(file(file), table);
    }

    private InputFile file(int index) throws IOException {
      InputFile file = files.get(index);
      if (file.path().status() == null) {
        throw new FootfallException(
            "A TaskManager does not see "
                + file.path()
                + ". Put the files on HDFS or S3, or where the cluster has them mounted, and leave them unchanged.");
      }
      return file;
    }
  }
}
