package dev.footfall.cli;

import dev.footfall.config.Settings;
import dev.footfall.local.Service;
import dev.footfall.server.FootfallServer;
import java.net.InetSocketAddress;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = {
      "Serve profiles and events over HTTP, with a web page for browsing them.",
      "If FOOTFALL_TOKEN is set, callers must send its value as a bearer token."
    },
    footer = {"%nExample:", "  footfall serve --port 8080"})
final class ServeCommand extends Subcommand implements Callable<Integer> {
  private static final int LAST_PORT = 65_535;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port to listen on, or 0 for any free port. Default: 8080.")
  int port = 8080;

  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description =
          "The address to listen on. Any address other than loopback requires FOOTFALL_TOKEN. Default: 127.0.0.1.")
  String host = "127.0.0.1";

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (port < 0 || port > LAST_PORT) {
      throw usageError("--port must be from 0 to " + LAST_PORT + ".");
    }
    InetSocketAddress address = new InetSocketAddress(host, port);
    String token = StringUtils.stripToNull(System.getenv("FOOTFALL_TOKEN"));
    FootfallServer.check(address, token);
    // Kafka is only asked why a pipeline is behind, which is no reason to start it.
    Settings settings =
        cluster.has(Service.KAFKA)
            ? cluster.connect(Service.HBASE, Service.JOBMANAGER, Service.KAFKA)
            : cluster.connect(Service.HBASE, Service.JOBMANAGER);
    try (FootfallServer server = new FootfallServer(settings, address, token)) {
      err().println("Serving at " + server.url() + " until Ctrl-C.");
      server.awaitStop();
    }
    return 0;
  }
}
