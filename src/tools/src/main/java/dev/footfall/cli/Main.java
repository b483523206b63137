package dev.footfall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.cluster.UserJars;
import dev.footfall.file.Location;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point of {@code bin/footfall}. */
@Command(
    name = "footfall",
    description = "Keeps SQL features over Kafka events up to date in HBase.",
    footer = {"%nExample:", "  footfall demo"},
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = Main.Version.class,
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      CheckCommand.class,
      ComputeCommand.class,
      RunCommand.class,
      PlanCommand.class,
      UpgradeCommand.class,
      StopCommand.class,
      StatusCommand.class,
      SendCommand.class,
      GenerateCommand.class,
      TrainingSetCommand.class,
      SqlCommand.class,
      DdlCommand.class,
      FeastCommand.class,
      GetCommand.class,
      RequestCommand.class,
      ExportCommand.class,
      EventsCommand.class,
      UsersCommand.class,
      ExplainCommand.class,
      ServeCommand.class,
      BackfillCommand.class,
      ImportCommand.class,
      ArchiveCommand.class,
      MirrorCommand.class,
      EraseCommand.class,
      DoctorCommand.class,
      VerifyCommand.class,
      StatsCommand.class,
      SkewCommand.class,
      DeadLettersCommand.class,
      BenchCommand.class,
      LocalCommand.class
    })
public final class Main {
  @Mixin HelpOption help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] arguments) {
    if (System.getenv("FOOTFALL_LOG") == null) {
      // Log4j's full implementation is slow to start, and would log nothing.
      System.setProperty(
          "log4j2.loggerContextFactory",
          "org.apache.logging.log4j.simple.SimpleLoggerContextFactory");
      System.setProperty("log4j2.simplelogLevel", "OFF");
    }
    // System.out swallows write errors, so checkError could not detect a closed pipe.
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    try {
      Thread.currentThread()
          .setContextClassLoader(UserJars.of(System.getenv().getOrDefault(UserJars.VARIABLE, "")));
    } catch (FootfallException unreadable) {
      System.exit(explainFailure(unreadable, err));
    }
    System.exit(run(out, err, arguments));
  }

  /** Runs one command, and returns its exit status. */
  public static int run(PrintWriter out, PrintWriter err, String... arguments) {
    try {
      return parser(arguments)
          .registerConverter(Location.class, Location::of)
          .setOut(out)
          .setErr(err)
          // Do not treat @name as an argument file, because a user id may start with @.
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler((usageError, unused) -> explainUsageError(usageError, err))
          .setExecutionExceptionHandler(
              (failure, command, parsed) -> {
                Messages.of(command).failure(failure);
                return explainFailure(failure, err);
              })
          .execute(arguments);
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** Leaves out the commands that the arguments do not name, which would take time to set up. */
  private static CommandLine parser(String[] arguments) {
    Command all = Main.class.getAnnotation(Command.class);
    for (Class<?> command : all.subcommands()) {
      if (arguments.length > 0
          && command.getAnnotation(Command.class).name().equals(arguments[0])) {
        return new CommandLine(new HelpOption()).setCommandName(all.name()).addSubcommand(command);
      }
    }
    return new CommandLine(new Main());
  }

  private static int explainUsageError(ParameterException usageError, PrintWriter err) {
    CommandLine command = usageError.getCommandLine();
    err.println(usageError.getMessage());
    UnmatchedArgumentException.printSuggestions(usageError, err);
    if (command.getSubcommands().isEmpty()) {
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    } else {
      command.usage(err);
    }
    return ExitCode.USAGE;
  }

  /**
   * Prints only the message of a {@link FootfallException}, even if Flink or a future has wrapped
   * it. Any other exception is a bug, so its stack trace is printed.
   */
  private static int explainFailure(Exception failure, PrintWriter err) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof FootfallException) {
        err.println(cause.getMessage());
        return ExitCode.SOFTWARE;
      }
    }
    failure.printStackTrace(err);
    return ExitCode.SOFTWARE;
  }

  @Command
  static final class HelpOption {
    @Option(
        names = {"-h", "--help"},
        usageHelp = true,
        scope = ScopeType.INHERIT,
        description = "Show this help.")
    boolean help;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"footfall " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
