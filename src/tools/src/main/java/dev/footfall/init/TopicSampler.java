package dev.footfall.init;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.EventOptions;
import dev.footfall.format.CsvDialect;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.TopicScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/** Samples the newest records of a topic. It creates nothing in Kafka, and joins no group. */
public final class TopicSampler {
  private static final int RECORDS = 2_000;
  private static final int COMPARED_RECORDS = 30;

  private TopicSampler() {}

  /**
   * Takes the sample, or throws if the topic has no record that can be read.
   *
   * @param columns the names of the cells of CSV records, or none
   */
  public static Sample read(String topic, Settings settings, CsvOptions csv, List<String> columns) {
    return of(topic, newest(topic, settings), csv, columns);
  }

  /** Returns the newest records that have a value. */
  static List<RawRecord> newest(String topic, Settings settings) {
    List<RawRecord> records = new ArrayList<>();
    Budget budget = new Budget(1);
    TopicScan.newest(
        topic,
        settings,
        RECORDS,
        found -> {
          RawRecord record = RecordHeaders.read(found);
          if (record.value() != null && record.fault() == null && !budget.isSpent()) {
            records.add(record);
            budget.spend(found.value().length);
          }
        });
    return records;
  }

  static Sample of(String topic, List<RawRecord> records, CsvOptions csv, List<String> columns) {
    if (records.isEmpty()) {
      throw new FootfallException(
          "The topic %s does not exist, or has no records. To start from a file, add --input."
              .formatted(topic));
    }
    Sample sample = new Sample("the topic " + topic);
    sample.partial = true;
    sample.replays.add((table, action) -> records.forEach(action));
    List<String> texts = records.stream().map(TopicSampler::text).toList();
    if (most(texts, text -> text.strip().startsWith("{"))) {
      texts.forEach(text -> Sample.parse(text).ifPresent(sample.records::add));
    } else if (most(texts, text -> text.matches("(?s)\\s*\\[\\s*\\{.*"))) {
      sample.options.put(EventOptions.EVENTS_IN, "$");
      texts.stream()
          .flatMap(text -> Sample.parse("{\"events\": " + text + "}").stream())
          .forEach(record -> record.path("events").forEach(sample.records::add));
    } else if (most(texts, text -> text.startsWith("\0"))) {
      throw new FootfallException(
          "The records of the topic %s start with the id of a schema. Add --registry URL."
              .formatted(topic));
    } else if (!most(texts, text -> text.contains("\uFFFD") || text.contains("\0"))) {
      addCsv(sample, records, csv, columns);
    }
    if (sample.records.isEmpty()) {
      throw new FootfallException(
          "The records of the topic %s are neither JSON objects nor CSV rows.".formatted(topic));
    }
    return sample;
  }

  /** The records that {@code send} wrote have the names of their cells in a header. */
  private static void addCsv(
      Sample sample, List<RawRecord> records, CsvOptions csv, List<String> columns) {
    String names = records.get(records.size() - 1).columns();
    List<String> texts =
        records.stream()
            .filter(record -> Objects.equals(record.columns(), names))
            .map(record -> StringUtils.stripEnd(text(record), "\r\n"))
            .toList();
    char delimiter = CsvTable.delimiter(Budget.spread(texts, COMPARED_RECORDS), csv);
    CsvDialect dialect = new CsvDialect(delimiter, names == null ? csv : CsvOptions.DEFAULTS);
    List<List<String>> rows = texts.stream().map(dialect::trySplit).toList();
    sample.format = "csv";
    sample.options.putAll(csv.options());
    if (delimiter != ',') {
      sample.options.putIfAbsent(CsvOptions.DELIMITER, CsvTable.asOption(delimiter));
    }
    CsvTable table =
        names == null ? CsvTable.unnamed(rows) : CsvTable.named(names.lines().toList(), rows);
    table.addTo(sample, columns);
  }

  private static String text(RawRecord record) {
    return new String(Objects.requireNonNull(record.value()), UTF_8);
  }

  private static boolean most(List<String> texts, Predicate<String> test) {
    return 2 * texts.stream().filter(test).count() > texts.size();
  }
}
