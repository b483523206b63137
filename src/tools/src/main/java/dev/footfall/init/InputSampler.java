package dev.footfall.init;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.file.FileSample;
import dev.footfall.file.InputFile;
import dev.footfall.file.Location;
import dev.footfall.file.RecordFiles;
import dev.footfall.format.CsvDialect;
import dev.footfall.schema.Column;
import dev.footfall.sql.Quoting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/** Samples a file, or some files from all over a folder. It reads only the start of each. */
public final class InputSampler {
  private static final int MOST_FILES = 20;

  private final CsvOptions csv;
  private final List<String> columns;
  private final Sample sample;
  private final Set<FileSample.Kind> kinds = new HashSet<>();
  private final Set<Character> delimiters = new HashSet<>();
  private final int shares;

  private InputSampler(String origin, int shares, CsvOptions csv, List<String> columns) {
    this.sample = new Sample(origin);
    this.shares = shares;
    this.csv = csv;
    this.columns = columns;
  }

  /**
   * Takes the sample, or throws if the input has no record that can be read.
   *
   * @param columns the names of the columns of CSV files that have no header, or none
   */
  public static Sample read(Location input, CsvOptions csv, List<String> columns) {
    List<InputFile> all = InputFile.list(input).stream().filter(file -> file.size() > 0).toList();
    List<InputFile> files = Budget.spread(all, MOST_FILES);
    String name = StringUtils.stripEnd(input.toString(), "/").replaceFirst("(?s).*/", "");
    InputSampler sampler = new InputSampler(Quoting.printable(name), files.size(), csv, columns);
    sampler.sample.partial = files.size() < all.size();
    for (InputFile file : files) {
      try {
        sampler.add(new FileSample(file));
      } catch (IOException e) {
        throw new FootfallException("Cannot read " + file.path() + ": " + e, e);
      }
    }
    return sampler.finish();
  }

  private void add(FileSample file) throws IOException {
    FileSample.Kind kind = file.kind();
    int before = sample.records.size();
    Budget budget = new Budget(shares);
    Predicate<String> objects =
        text -> {
          Sample.parse(text).ifPresent(sample.records::add);
          return budget.spend(text.length());
        };
    int read =
        switch (kind) {
          case CSV -> addCsv(file);
          case JSON -> {
            file.readJson(objects);
            yield budget.records();
          }
          case TYPED -> {
            file.readTyped(objects).forEach(this::declare);
            yield budget.records();
          }
        };
    sample.partial |= budget.isSpent();
    for (JsonNode record : sample.records.subList(before, sample.records.size())) {
      kinds.add(kind);
      file.partition()
          .forEach(
              (name, value) ->
                  ((ObjectNode) record)
                      .putIfAbsent(
                          name, JsonNodeFactory.instance.textNode(Objects.toString(value, ""))));
    }
    sample.replays.add(
        (table, action) -> {
          try (RecordFiles records = RecordFiles.open(file.file(), table)) {
            for (int i = 0; i < read && records.hasNext(); i++) {
              action.accept(records.next());
            }
          }
        });
  }

  private void declare(Column column) {
    sample.schema.merge(
        column.name(), column.type(), (one, other) -> FileSample.wider(column.name(), one, other));
  }

  /** Returns the number of records that the sampled rows are, at most. */
  private int addCsv(FileSample file) throws IOException {
    char delimiter = CsvTable.delimiter(file.firstLines(), csv);
    Split best = bestSplit(file, delimiter);
    CsvTable table = CsvTable.of(best.rows());
    if (!table.rows().isEmpty()) {
      delimiters.add(delimiter);
      best.options().options().forEach(sample.options::putIfAbsent);
      table.addTo(sample, columns);
      if (!best.options().equals(csv)) {
        sample.notes.add("The option for quotes is a guess: more rows can be read with it.");
      }
    }
    sample.partial |= best.partial();
    return best.rows().size() - (table.header() == null ? 0 : 1);
  }

  private record Split(CsvOptions options, List<List<String>> rows, boolean partial) {
    long irregular() {
      return rows.size() - CsvTable.regularRows(rows);
    }
  }

  /** Tries the ways of quoting, and takes the first that leaves the fewest rows unread. */
  private Split bestSplit(FileSample file, char delimiter) throws IOException {
    Split best = null;
    FootfallException refusal = null;
    for (CsvOptions options : quotings(delimiter)) {
      try {
        Split split = split(file, new CsvDialect(delimiter, options));
        best = best == null || split.irregular() < best.irregular() ? split : best;
      } catch (FootfallException quotesHideRows) {
        refusal = refusal == null ? quotesHideRows : refusal;
      }
      if (best != null && best.irregular() == 0) {
        break;
      }
    }
    if (best == null) {
      throw Objects.requireNonNull(refusal);
    }
    return best;
  }

  /** Commas and semicolons occur in text, so a file that has them as delimiters needs quotes. */
  private List<CsvOptions> quotings(char delimiter) {
    List<CsvOptions> quotings = new ArrayList<>(List.of(csv));
    if (!csv.statesQuoting() && csv.escape().isEmpty()) {
      quotings.add(with(CsvOptions.ESCAPE, "\\"));
      if (delimiter != ',' && delimiter != ';') {
        quotings.add(with(CsvOptions.NO_QUOTES, "true"));
      }
    }
    return quotings;
  }

  private CsvOptions with(String key, String value) {
    Map<String, String> options = new LinkedHashMap<>(csv.options());
    options.put(key, value);
    return new CsvOptions(options, null);
  }

  private Split split(FileSample file, CsvDialect dialect) throws IOException {
    Budget budget = new Budget(shares);
    List<List<String>> rows = new ArrayList<>();
    file.readCsv(
        dialect,
        row -> {
          rows.add(row);
          return budget.spend(row.stream().mapToLong(cell -> cell.length() + 1L).sum());
        });
    return new Split(dialect.options(), rows, budget.isSpent());
  }

  private Sample finish() {
    if (sample.records.isEmpty()) {
      throw new FootfallException(
          sample.origin
              + " holds no records that can be read. It must be Parquet, Avro, JSON Lines with one"
              + " object on each line, or CSV with two or more columns. For an unusual delimiter, add"
              + " --csv-option csv.field-delimiter=MARK.");
    } else if (!kinds.contains(FileSample.Kind.CSV)) {
      if (!columns.isEmpty() || !csv.options().isEmpty()) {
        throw new FootfallException(
            sample.origin + " is not CSV, so leave out --columns and --csv-option.");
      }
      return sample;
    } else if (kinds.contains(FileSample.Kind.JSON)) {
      throw new FootfallException(
          sample.origin
              + " holds both CSV and JSON files. Name one file, or a folder of one kind.");
    }
    sample.format = "csv";
    if (delimiters.size() == 1 && !delimiters.contains(',')) {
      sample.options.putIfAbsent(
          CsvOptions.DELIMITER, CsvTable.asOption(delimiters.iterator().next()));
    }
    keepCommonColumns();
    return sample;
  }

  /** A CSV file that lacks a declared column is refused. */
  private void keepCommonColumns() {
    Map<String, Integer> counts = new HashMap<>();
    sample.records.forEach(
        record ->
            record.fieldNames().forEachRemaining(name -> counts.merge(name, 1, Integer::sum)));
    List<String> lacking =
        counts.keySet().stream()
            .filter(name -> counts.getOrDefault(name, 0) < sample.records.size())
            .sorted()
            .toList();
    if (!lacking.isEmpty()) {
      sample.records.forEach(record -> ((ObjectNode) record).remove(lacking));
      sample.notes.add(
          "These columns are left out, because some files lack them: %s."
              .formatted(Field.list(lacking)));
    }
  }
}
