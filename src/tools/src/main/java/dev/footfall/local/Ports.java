package dev.footfall.local;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Chooses free loopback ports. An instance never returns the same port twice. */
final class Ports {
  static final String LOOPBACK = "127.0.0.1";

  // The range lies below the ephemeral ports, because an outgoing connection could otherwise take
  // the port of a stopped server.
  private static final int FIRST = 20_000;
  private static final int LAST = 32_000;
  private static final int ATTEMPTS = 1_000;

  /** How long to wait for an earlier port, which a process that was just killed may still hold. */
  private static final Duration RELEASE_TIMEOUT = Duration.ofSeconds(2);

  private final Set<Integer> given = new HashSet<>();

  /**
   * Returns {@code count} ports. It reuses each earlier port that is free, and picks new ports for
   * the rest.
   */
  List<Integer> choose(int count, List<Integer> earlier) throws IOException {
    List<Integer> ports = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ports.add(i < earlier.size() && reclaim(earlier.get(i)) ? earlier.get(i) : pick());
    }
    return ports;
  }

  private boolean reclaim(int port) throws IOException {
    return given.add(port) && Polling.until(RELEASE_TIMEOUT, () -> isFree(port));
  }

  private int pick() throws IOException {
    for (int i = 0; i < ATTEMPTS; i++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LAST);
      if (given.add(port) && isFree(port)) {
        return port;
      }
    }
    throw new IOException("no port of " + LOOPBACK + " is free from " + FIRST + " to " + LAST);
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
