package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.footfall.local.LocalStack;
import dev.footfall.local.LocalStack.Running;
import dev.footfall.local.NamespaceDrop;
import dev.footfall.local.Service;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

@Command(
    name = "local",
    description =
        "Manage the local stack: the Kafka, HBase, Flink and optional Redis servers in $FOOTFALL_HOME (default ~/.footfall).",
    synopsisSubcommandLabel = "COMMAND",
    footer = {"%nExample:", "  footfall local start"})
final class LocalCommand extends Subcommand {

  static LocalStack stack(CommandSpec command) {
    return new LocalStack(LocalStack.defaultHome(), command.commandLine().getErr()::println);
  }

  @Command(
      description = "Start the servers that are not running.",
      footer = {
        "%nExamples:",
        "  FOOTFALL_HOME=/data/footfall footfall local start",
        "  footfall local start --redis"
      })
  void start(
      @Option(
              names = "--redis",
              negatable = true,
              description =
                  "Also run Valkey or Redis, for the mirror. The choice is remembered until you give --no-redis.")
          @Nullable Boolean redis) {
    LocalStack stack = stack(spec);
    if (Boolean.TRUE.equals(redis)) {
      stack.addRedis(System.getenv().getOrDefault("PATH", ""));
    } else if (redis != null) {
      stack.removeRedis();
    }
    stack.start(List.of(Service.values()));
    stack.status().forEach(server -> err().println(describe(server)));
    if (Boolean.TRUE.equals(redis)) {
      err()
          .println(
              "To mirror a view, add -D footfall.mirror.views=VIEW to `footfall run` or `footfall upgrade`.");
    }
  }

  @Command(
      description = "List the servers that are running.",
      footer = {"%nExample:", "  footfall local status --json"})
  void status(
      @Option(names = "--json", description = "Print each server as a JSON object.") boolean json) {
    LocalStack stack = stack(spec);
    List<Running> running = stack.status();
    for (Running server : running) {
      out().println(json ? toJson(server) : describe(server));
    }
    if (running.isEmpty()) {
      err().println("Nothing is running in " + stack.home());
    }
  }

  @Command(
      description = "Stop the servers. Topics, tables and checkpoints are kept.",
      footer = {"%nExample:", "  footfall local stop"})
  void stop() {
    LocalStack stack = stack(spec);
    String stopped = stack.stop().stream().map(Service::label).collect(joining(", "));
    err()
        .println(
            stopped.isEmpty() ? "Nothing is running in " + stack.home() : "Stopped " + stopped);
  }

  @Command(
      description =
          "Cancel the jobs of a namespace, and delete its tables and checkpoints for good.",
      footer = {"%nExample:", "  footfall local drop --namespace trial --topic trial_events"})
  void drop(
      @Option(
              names = "--namespace",
              required = true,
              paramLabel = "NAME",
              description = "The namespace to delete.")
          String namespace,
      @Option(
              names = "--topic",
              paramLabel = "TOPIC",
              description =
                  "Also delete this topic, with its dead letters and erasures. No other namespace may read it. May be repeated.")
          @Nullable List<String> topics)
      throws Exception {
    boolean existed =
        NamespaceDrop.run(stack(spec), namespace, topics == null ? List.of() : topics);
    err()
        .println((existed ? "Dropped the namespace " : "There is no namespace ") + namespace + ".");
  }

  private static String describe(Running server) {
    String scheme =
        switch (server.service()) {
          case JOBMANAGER -> "http://";
          case REDIS -> "redis://";
          default -> "";
        };
    return "%-12s pid %-8s %s127.0.0.1:%s"
        .formatted(server.service().label(), server.pid(), scheme, server.port());
  }

  private static String toJson(Running server) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("name", server.service().label())
        .put("pid", server.pid())
        .put("port", server.port())
        .toString();
  }
}
