package dev.footfall.server;

import dev.footfall.FootfallException;
import dev.footfall.client.FootfallClient;
import dev.footfall.config.Settings;
import dev.footfall.feast.FeastViews;
import dev.footfall.serving.RequestService;
import dev.footfall.serving.log.RequestLog;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP server, which serves the read API and the web page. It runs from its construction until
 * it is closed.
 */
public final class FootfallServer implements AutoCloseable {
  private final Server jetty = new Server(new QueuedThreadPool(Admission.threads()));
  private final ServerConnector connector;
  private final String scheme;
  private final FootfallClient client;
  private final RequestService requests;
  private final RequestLog log;
  private final InspectionRoutes inspection;

  /** Starts a server for plain HTTP, with at most one token. */
  public FootfallServer(Settings settings, InetSocketAddress address, @Nullable String token)
      throws Exception {
    this(settings, new Listener(address, token, null, null, notice -> {}));
  }

  public FootfallServer(Settings settings, Listener listener) throws Exception {
    connector = listener.addTo(jetty);
    listener.pollWith(jetty);
    scheme = listener.scheme();
    ErrorHandler errors = new ErrorHandler();
    errors.setDefaultResponseMimeType("application/json");
    jetty.setErrorHandler(errors);
    client = FootfallClient.connect(settings.asMap());
    requests = RequestService.open(settings, listener.notices());
    log = RequestLog.open(settings, listener.notices());
    inspection = new InspectionRoutes(settings, requests.compiled());
    RequestMetrics metrics = new RequestMetrics();
    metrics.watch(listener.files(), requests::isFailing);
    metrics.watch(log);
    metrics.watch(client, requests.mirrorCounts());
    jetty.setHandler(
        new Api(
            Routes.all(
                new ReadRoutes(client),
                new RequestRoutes(requests, log, metrics),
                new FeastViews(client),
                inspection,
                metrics),
            listener.access(),
            new Admission(jetty.getScheduler(), System::nanoTime),
            metrics,
            settings.get(StoreSettings.READ_TIMEOUT)));
    try {
      jetty.start();
    } catch (IOException taken) {
      close();
      throw new FootfallException(
          "Cannot listen on %s:%s (%s). Choose another --port."
              .formatted(
                  connector.getHost(),
                  connector.getPort(),
                  ExceptionUtils.getRootCause(taken).getMessage()),
          taken);
    }
  }

  public String url() {
    String host = connector.getHost();
    return scheme
        + "://"
        + (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + connector.getLocalPort();
  }

  public void awaitStop() throws InterruptedException {
    jetty.join();
  }

  @Override
  public void close() {
    try (client;
        requests;
        log;
        inspection) {
      LifeCycle.stop(jetty);
    }
  }
}
