package dev.footfall.cli;

import dev.footfall.config.Settings;
import dev.footfall.local.Service;
import dev.footfall.server.FootfallServer;
import dev.footfall.server.Listener;
import dev.footfall.server.PemFiles;
import dev.footfall.serving.log.RequestLogSettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = {
      "Serve profiles and events over HTTP, with a web page for browsing them.",
      "With --tokens, or if FOOTFALL_TOKEN is set, callers must send a bearer token."
    },
    footer = {
      "%nExamples:",
      "  footfall serve --port 8080",
      "  footfall serve --tokens tokens.json --tls-cert tls.crt --tls-key tls.key"
    })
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
          "The address to listen on. Any address other than loopback requires --tokens or FOOTFALL_TOKEN. Default: 127.0.0.1.")
  String host = "127.0.0.1";

  @Option(
      names = "--tokens",
      paramLabel = "FILE",
      description =
          "A JSON file of bearer tokens, and what each may read. It is read again when it changes.")
  @Nullable Path tokens;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description =
          "Serve HTTPS with this PEM certificate chain. It is read again when it changes.")
  @Nullable Path certificate;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's PEM private key.")
  @Nullable Path key;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (port < 0 || port > LAST_PORT) {
      throw usageError("--port must be from 0 to " + LAST_PORT + ".");
    } else if ((certificate == null) != (key == null)) {
      throw usageError("Give both --tls-cert and --tls-key, or neither.");
    }
    InetSocketAddress address = new InetSocketAddress(host, port);
    String token = StringUtils.stripToNull(System.getenv("FOOTFALL_TOKEN"));
    PemFiles pem = certificate == null || key == null ? null : new PemFiles(certificate, key);
    Listener listener = new Listener(address, token, tokens, pem, err()::println);
    // Without a request log, Kafka is only asked why a pipeline is behind, which is no reason to
    // start it.
    Settings settings =
        cluster.has(Service.KAFKA) || cluster.settings().get(RequestLogSettings.SHARE) > 0
            ? cluster.connect(Service.HBASE, Service.JOBMANAGER, Service.KAFKA)
            : cluster.connect(Service.HBASE, Service.JOBMANAGER);
    FootfallServer server = new FootfallServer(settings, listener);
    // Closing it on Ctrl-C too lets the request log send what it has queued.
    try (OnExit unused = new OnExit(server::close, err())) {
      err().println("Serving at " + server.url() + " until Ctrl-C.");
      server.awaitStop();
    }
    return 0;
  }
}
