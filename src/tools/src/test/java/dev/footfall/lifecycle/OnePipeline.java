package dev.footfall.lifecycle;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A base class that gives each test its own environment, topic and pipeline, and builds events of
 * the user {@code ann}.
 */
abstract class OnePipeline {
  static final String ANN = "ann";

  final Instant began = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  TestEnvironment environment;
  Topic topic;
  Pipeline pipeline;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    environment = new TestEnvironment(folder);
    topic = environment.topic();
    pipeline = environment.pipeline(topic);
  }

  @AfterEach
  void close() throws Exception {
    environment.close();
  }

  Instant hoursAgo(int hours) {
    return began.minus(Duration.ofHours(hours));
  }

  /** A purchase by ann, with these further JSON fields. */
  static String event(Object time, String fields) {
    return "{'user_id':'ann','event_type':'buy','event_time':'%s',%s}".formatted(time, fields);
  }

  /** One purchase for each amount, all at the same instant an hour ago. */
  String[] purchases(int... amounts) {
    return IntStream.of(amounts)
        .mapToObj(amount -> event(hoursAgo(1), "'amount':" + amount))
        .toArray(String[]::new);
  }

  /**
   * Returns the cells of the namespace whose table name, row key or value contains the text. Each
   * is formatted as those three parts.
   */
  List<String> cellsWith(String text) throws IOException {
    List<String> cells = new ArrayList<>();
    String namespace = pipeline.commands.table("any").getNamespaceAsString();
    try (Connection hbase = pipeline.commands.hbase()) {
      for (TableName table : hbase.getAdmin().listTableNamesByNamespace(namespace)) {
        try (ResultScanner rows = hbase.getTable(table).getScanner(new Scan())) {
          for (Result row : rows) {
            for (Cell cell : row.rawCells()) {
              cells.add(
                  table
                      + " "
                      + Bytes.toStringBinary(row.getRow())
                      + " "
                      + Bytes.toStringBinary(CellUtil.cloneValue(cell)));
            }
          }
        }
      }
    }
    return cells.stream().filter(cell -> cell.contains(text)).toList();
  }
}
