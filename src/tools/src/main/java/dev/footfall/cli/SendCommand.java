package dev.footfall.cli;

import dev.footfall.batch.TableInput;
import dev.footfall.lifecycle.FileSender;
import dev.footfall.local.Service;
import dev.footfall.pipeline.topic.Topics;
import java.util.List;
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
      paramLabel = TableInputs.LABEL,
      description =
          "A JSON Lines, CSV, Parquet or Avro file, or a folder of them. Text files may be gzipped (.gz)."
              + TableInputs.SEVERAL)
  List<String> input = List.of();

  @Override
  public void run() {
    List<TableInput> inputs = TableInputs.check(input, sql.compile(), cluster, messages());
    try (Topics topics = new Topics(cluster.connect(Service.KAFKA))) {
      inputs.forEach(each -> topics.ensure(each.table()));
      FileSender.send(inputs, topics, err()::println);
    }
  }
}
