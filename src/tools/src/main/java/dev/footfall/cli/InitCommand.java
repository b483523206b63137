package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.file.Location;
import dev.footfall.init.Draft;
import dev.footfall.init.Hints;
import dev.footfall.init.InputSampler;
import dev.footfall.init.RegistrySampler;
import dev.footfall.init.Sample;
import dev.footfall.init.TopicSampler;
import dev.footfall.init.Trial;
import dev.footfall.local.Service;
import dev.footfall.sql.Quoting;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Write a first definitions file from a sample of your events: the columns, a guess at the user, type and time, and a few features.",
    footer = {
      "%nExamples:",
      "  footfall init --input events.csv",
      "  footfall init --topic clicks --config prod.yaml --user visitor.id",
      "  footfall init --topic orders --registry https://registry:8081"
    })
final class InitCommand extends Subcommand implements Callable<Integer> {
  @Option(
      names = "--input",
      paramLabel = "PATH",
      description = "A file or folder of events to sample.")
  @Nullable Location input;

  @Option(
      names = "--topic",
      paramLabel = "TOPIC",
      description = "The events' Kafka topic. Without --input, its newest records are the sample.")
  @Nullable String topic;

  @Option(
      names = "--registry",
      paramLabel = "URL",
      description =
          "A Confluent schema registry. The topic's latest Avro schema gives the columns.")
  @Nullable String registry;

  @Option(
      names = "--registry-option",
      paramLabel = "KEY=VALUE",
      description =
          "One of the table's avro-confluent.* options, such as subject or basic-auth.user-info. Write a secret as $${env:NAME} or $${file:PATH}. May be repeated.")
  Map<String, String> registryOptions = Map.of();

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description = "The file to write, or - for standard output. Default: features.sql.")
  Path output = Path.of("features.sql");

  @Option(names = "--force", description = "Replace the output file if it exists.")
  boolean force;

  @Option(
      names = "--user",
      paramLabel = "FIELD",
      description = "The field that holds the user: a name, or a dotted path. Default: a guess.")
  @Nullable String user;

  @Option(
      names = "--type",
      paramLabel = "FIELD",
      description = "The field that holds the event type. Default: a guess.")
  @Nullable String type;

  @Option(
      names = "--time",
      paramLabel = "FIELD",
      description = "The field that holds the event time. Default: a guess.")
  @Nullable String time;

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description =
          "A pattern such as 'd/M/yyyy H:mm', or a unit such as epoch-micros. Default: a guess.")
  @Nullable String timeFormat;

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      description = "The zone of calendar days, and of times that have no offset. Default: UTC.")
  @Nullable String zone;

  @Option(
      names = "--columns",
      paramLabel = "NAME",
      split = ",",
      description = "The names of all the columns of CSV that has no header, in order.")
  List<String> columns = List.of();

  @Mixin CsvOption csv;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws IOException {
    checkUsage();
    Hints hints = new Hints(user, type, time, timeFormat, zone());
    boolean toFile = !output.toString().equals("-");
    if (toFile) {
      checkOutput();
    }
    Sample sample = sample();
    Draft draft = Draft.of(sample, topic, hints);
    Trial trial = Trial.of(draft, sample, cluster.settings());
    if (toFile) {
      write(draft.sql());
    } else {
      out().print(draft.sql());
    }
    err().println("Wrote " + (toFile ? output : "the definitions") + ". " + trial.summary());
    draft.remarks().forEach(remark -> err().println("  " + remark));
    err().println("If a guess is wrong, edit the file, or use --user, --type or --time.");
    if (toFile) {
      err().println("Next: " + nextCommand());
    }
    if (!trial.acceptsMost()) {
      err().println("Most of the sample is rejected. `footfall compute` shows why.");
    }
    return trial.acceptsMost() ? 0 : 1;
  }

  private void checkUsage() {
    if (input == null && topic == null) {
      throw usageError("Name the events with --input or --topic.");
    } else if (topic != null && !topic.matches("[A-Za-z0-9._-]{1,249}")) {
      throw usageError("--topic must be one topic: up to 249 letters, digits, '.', '_' and '-'.");
    } else if (registry == null && !registryOptions.isEmpty()) {
      throw usageError("--registry-option needs --registry.");
    } else if (registry != null && (input != null || !columns.isEmpty() || !csv.given.isEmpty())) {
      throw usageError("--registry goes with --topic, and not with --input or the flags for CSV.");
    }
    columns = columns.stream().map(String::strip).toList();
    if (columns.contains("") || Set.copyOf(columns).size() < columns.size()) {
      throw usageError("--columns must give each column a name of its own.");
    }
  }

  private @Nullable ZoneId zone() {
    if (zone != null
        && !ZoneId.getAvailableZoneIds().contains(zone)
        && !zone.matches("GMT[-+](0\\d|1[0-4]):[0-5]\\d")) {
      throw usageError("--time-zone must be a zone such as Asia/Shanghai, UTC or GMT+08:00.");
    }
    return zone == null ? null : ZoneId.of(zone);
  }

  private void checkOutput() throws IOException {
    Location file = Location.of(output);
    file.checkWritable();
    if (input != null && file.isSameFile(input)) {
      throw usageError("--output names the input. Choose another file.");
    } else if (!force && Files.exists(output, LinkOption.NOFOLLOW_LINKS)) {
      throw exists();
    }
  }

  private FootfallException exists() {
    return new FootfallException(
        output + " exists already. Name another file with --output, or replace it with --force.");
  }

  private Sample sample() {
    if (input != null) {
      cluster.reach(input);
      return InputSampler.read(input, csv.options(), columns);
    }
    String name = Objects.requireNonNull(topic);
    if (registry != null) {
      RegistrySampler schema = new RegistrySampler(name, registry, registryOptions);
      return cluster.has(Service.KAFKA)
          ? schema.withRecords(cluster.connect(Service.KAFKA))
          : schema.withoutRecords();
    }
    return TopicSampler.read(name, cluster.connect(Service.KAFKA), csv.options(), columns);
  }

  private void write(String sql) {
    try {
      if (force) {
        Files.writeString(output, sql);
      } else {
        Files.writeString(output, sql, StandardOpenOption.CREATE_NEW);
      }
    } catch (FileAlreadyExistsException e) {
      throw exists();
    } catch (IOException e) {
      throw new FootfallException("Cannot write " + output + ": " + e, e);
    }
  }

  private String nextCommand() {
    return input == null
        ? "footfall check --sql " + forShell(output)
        : "footfall compute --sql %s --input %s".formatted(forShell(output), forShell(input));
  }

  private static String forShell(Object path) {
    String text = Quoting.printable(path.toString());
    return text.matches("[\\w./:=+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
