package dev.footfall.cli;

import dev.footfall.config.Setting;
import dev.footfall.doctor.Doctor;
import dev.footfall.doctor.Report;
import dev.footfall.doctor.Sizing;
import dev.footfall.store.hbase.StoreSettings;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description = {
      "Check Kafka, ZooKeeper, HBase, Flink, the mirror, the pipelines and the tables, and say what to fix.",
      "This command starts no servers and changes nothing. The exit status is 1 if a check fails."
    },
    footer = {
      "%nExamples:",
      "  footfall doctor",
      "  footfall doctor --plan --events-per-day 2e9 --retention 180d"
    })
final class DoctorCommand extends Subcommand implements Callable<Integer> {
  private static final Duration OBSERVATION_TIME = Duration.ofSeconds(2);
  private static final int EVENTS_PER_USER = 10;

  @Option(
      names = "--plan",
      description = "Instead of checking, calculate how many HBase regions an expected load needs.")
  boolean plan;

  @Option(
      names = "--events-per-day",
      paramLabel = "N",
      description = "With --plan: the expected number of events per day.")
  double eventsPerDay;

  @Option(
      names = "--retention",
      paramLabel = "LENGTH",
      description = "With --plan: how long events are kept. Default: footfall.table.event-ttl.")
  @Nullable String retention;

  @Option(
      names = "--users",
      paramLabel = "N",
      description =
          "With --plan: the number of users who have a profile. Default: a tenth of --events-per-day.")
  double users;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() {
    if (plan != (eventsPerDay >= 1) || users < 0 || (!plan && (retention != null || users > 0))) {
      throw usageError(
          "--plan needs --events-per-day of at least 1, and its options go only with it.");
    } else if (plan) {
      Duration kept =
          retention == null
              ? cluster.settings().get(StoreSettings.EVENT_TTL)
              : Setting.duration("--retention", "").parse(retention);
      new Sizing(
              (long) eventsPerDay,
              (long) (users > 0 ? users : eventsPerDay / EVENTS_PER_USER),
              kept)
          .lines()
          .forEach(out()::println);
      return 0;
    }
    Report report = new Report(out()::println);
    new Doctor(cluster.connectToRunning(), report).run(OBSERVATION_TIME);
    err().printf("Failures: %d. Warnings: %d.%n", report.failures(), report.warnings());
    return report.failures() == 0 ? 0 : 1;
  }
}
