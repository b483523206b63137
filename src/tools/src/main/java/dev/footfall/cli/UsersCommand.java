package dev.footfall.cli;

import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "users",
    description =
        "List the users who had an event of a given type on a given date, one id per line.",
    footer = {"%nExample:", "  footfall users --type buy --date 2017-12-01"})
final class UsersCommand extends Subcommand implements Runnable {
  @Mixin ClusterOptions cluster;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      required = true,
      description = "The event_type to look for.")
  String type = "";

  @Option(
      names = "--date",
      paramLabel = "DATE",
      required = true,
      description = "A date in the definitions' time zone, such as 2017-12-01.")
  String date = "";

  @Override
  public void run() {
    LocalDate day = day();
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      Stream<String> users = store.events().users(type, day).map(Listing::text);
      if (Listing.print(users, out()) == 0) {
        err().println("No user had an event of type '" + Listing.text(type) + "' on " + day + ".");
      }
    }
  }

  /**
   * Parses {@code --date}. Also accepts yyyyMMdd, because dates appear in that form in row keys.
   */
  private LocalDate day() {
    try {
      if (date.matches("\\d{4}-\\d\\d-\\d\\d|\\d{8}")) {
        return LocalDate.parse(date.replace("-", ""), DateTimeFormatter.BASIC_ISO_DATE);
      }
    } catch (DateTimeParseException e) {
      throw new ParameterException(spec.commandLine(), "--date: there is no day " + date + ".", e);
    }
    throw usageError("--date: write '" + Listing.text(date) + "' as in 2017-12-01.");
  }
}
