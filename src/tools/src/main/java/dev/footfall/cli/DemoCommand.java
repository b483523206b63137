package dev.footfall.cli;

import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.local.Installation;
import dev.footfall.local.LocalStack;
import dev.footfall.local.Service;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.server.FootfallServer;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import dev.footfall.store.mirror.MirrorSettings;
import java.awt.AWTError;
import java.awt.Desktop;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description =
        "Run a demo: stream generated shop traffic through the local stack, and watch a profile change.",
    footer = {"%nExample:", "  footfall demo --keep"})
final class DemoCommand extends Subcommand implements Callable<Integer> {
  private static final String NEXT =
      """

      What to try next:
        bin/footfall get 1                          a profile
        bin/footfall explain 1 order_cnt_30d        the events behind one value
        bin/footfall serve                          the page, and the HTTP API
        bin/footfall check --sql sql/demo.sql       the features, and what each costs
        bin/footfall local stop                     when you are done; the data stays
      """;

  @Option(names = "--keep", description = "Leave the servers and the job running afterwards.")
  boolean keep;

  @Override
  public Integer call() throws Exception {
    Path file = Installation.find().sqlFolder().resolve("demo.sql");
    Definitions definitions = DefinitionCompiler.compile(file);
    LocalStack stack = LocalCommand.stack(spec);
    List<Service> startedHere = new ArrayList<>(List.of(Service.values()));
    stack.status().forEach(running -> startedHere.remove(running.service()));
    Runnable stop = () -> stack.stop(keep ? List.of() : startedHere);
    try (OnExit unused = new OnExit(stop, err())) {
      Settings settings = stack.start(List.of(Service.values()));
      show(definitions, stack.hasRedis() ? mirroring(definitions, settings) : settings);
    }
    err().print(NEXT);
    return 0;
  }

  private static Settings mirroring(Definitions definitions, Settings settings) {
    List<String> views = definitions.views().stream().map(View::name).toList();
    return settings.with(Map.of(MirrorSettings.VIEWS.key(), String.join(",", views)));
  }

  private void show(Definitions definitions, Settings settings) throws Exception {
    DemoShop shop = new DemoShop(definitions, settings, out(), err());
    shop.requireNoUserPipeline();
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      Deployment deployment =
          new Deployment(flink, store, settings, definitions.pipeline(), err()::println);
      if (deployment.running().isPresent()) {
        play(shop, settings);
        return;
      }
      err().println("Creating the topic and tables, and starting the job.");
      Definitions prepared =
          new Preparation(store, StartOptions.DEFAULT).prepare(definitions, Optional.empty());
      shop.sendHistory();
      Path jar = Installation.find().jobJar();
      ClusterJob job = deployment.submit(jar, prepared, RunMode.STREAMING, null, null);
      try (OnExit unused = new OnExit(() -> cancelUnlessKept(job, store, definitions), err())) {
        job.awaitRunning();
        err().println("Flink's web UI is at " + flink.url());
        play(shop, settings);
        err().println(ReportFile.counts(job.progress()) + ".");
      }
    }
  }

  /**
   * Plays the demo. In an interactive terminal, traffic then continues until the user presses
   * Enter, so that the web page stays live.
   */
  private void play(DemoShop shop, Settings settings) throws Exception {
    PrintWriter err = err();
    try (FootfallServer server =
        new FootfallServer(
            settings, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null)) {
      String page = server.url() + "/#user=" + DemoShop.USER;
      err.println("The demo's page, with a profile and a ranking of products, is at " + page);
      shop.play();
      Console console = Terminal.console().orElse(null);
      if (console != null) {
        err.println(
            "\nThe shop is open again, and "
                + page
                + " follows it live. Press Enter to end the demo.");
        open(page);
        shop.sendUntil(CompletableFuture.supplyAsync(console::readLine)::isDone);
      }
    }
  }

  private void open(String page) {
    try {
      if (Desktop.isDesktopSupported()) {
        Desktop.getDesktop().browse(URI.create(page));
      }
    } catch (IOException | UnsupportedOperationException | AWTError | LinkageError noBrowser) {
      err().println("Open that address in a browser.");
    }
  }

  /**
   * Cancels the job and forgets it. The user's first definitions file will probably have the same
   * pipeline name, and should not resume from the demo's state.
   */
  private void cancelUnlessKept(ClusterJob job, Store store, Definitions definitions) {
    if (!keep) {
      job.cancel();
      store.catalog().forgetJob(definitions.pipeline());
    }
  }
}
