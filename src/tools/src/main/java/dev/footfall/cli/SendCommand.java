package dev.footfall.cli;

import dev.footfall.config.Settings;
import dev.footfall.file.Location;
import dev.footfall.file.RecordFiles;
import dev.footfall.lifecycle.FileSender;
import dev.footfall.local.Service;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "send",
    description = "Send a file or folder of events to the event table's Kafka topic.",
    footer = {"%nExample:", "  footfall send --sql sql/features.sql --input events.jsonl"})
final class SendCommand extends Subcommand implements Runnable {
  @Mixin ClusterOptions cluster;

  @Mixin DefinitionsOption sql;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description =
          "A JSON Lines, CSV or Parquet file, or a folder of them. Text files may be gzipped (.gz).")
  Location input;

  @Override
  public void run() {
    EventTable table = sql.compile().events();
    cluster.reach(input);
    RecordFiles.check(input, table).forEach(err()::println);
    Settings settings = cluster.connect(Service.KAFKA);
    try (Topics topics = new Topics(settings)) {
      topics.ensure(table);
    }
    FileSender.send(input, table, settings, err()::println);
  }
}
