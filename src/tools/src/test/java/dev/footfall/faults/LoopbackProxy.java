package dev.footfall.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;

/** A network link to a port on the loopback address, which a test can hold up. */
final class LoopbackProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final int target;
  private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Predicate<String> holds = bytes -> false;
  private int waiting;
  private boolean cut;

  LoopbackProxy(int target) throws IOException {
    this.target = target;
    threads.execute(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Passes nothing on, and tells neither side, as a partition does. */
  synchronized void cut() {
    cut = true;
  }

  /** Ends all faults, and delivers what was held up, even if its sender has given up. */
  synchronized void mend() {
    cut = false;
    holds = bytes -> false;
    notifyAll();
  }

  /** Lets other connections overtake one that carries such bytes, each as a character. */
  synchronized void hold(Predicate<String> bytes) {
    holds = bytes;
  }

  synchronized boolean isHolding() {
    return waiting > 0;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        connect(listener.accept());
      } catch (IOException closedOrRefused) {
        // The caller sees its connection end, as it would without the proxy.
      }
    }
  }

  private void connect(Socket caller) throws IOException {
    try {
      Socket server = new Socket(LOOPBACK, target);
      threads.execute(() -> relay(caller, server));
      threads.execute(() -> relay(server, caller));
    } catch (IOException e) {
      caller.close();
      throw e;
    }
  }

  private void relay(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int size; (size = from.getInputStream().read(buffer)) > 0; ) {
        awaitPassage(new String(buffer, 0, size, ISO_8859_1));
        to.getOutputStream().write(buffer, 0, size);
      }
    } catch (IOException | InterruptedException ended) {
      // Closing both sockets has passed the end on.
    }
  }

  private synchronized void awaitPassage(String bytes) throws InterruptedException {
    waiting++;
    while (cut || holds.test(bytes)) {
      wait();
    }
    waiting--;
  }
}
