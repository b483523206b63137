package dev.footfall.store.mirror;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.MirrorAddress.Server;
import java.util.Deque;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One Redis server, and the pool of connections to it.
 *
 * <p>Jedis's own pool connects on the borrower's thread, where a name lookup or a handshake could
 * outlast the borrower's deadline. This one connects in the background.
 */
public final class RedisNode {
  static final int MAX_CONNECTIONS = 64;

  private final Server server;
  private final RedisLogin login;
  private final Executor background;
  private final Runnable onDoubt;
  private final Semaphore loans = new Semaphore(MAX_CONNECTIONS);
  private final Deque<RedisConnection> idle = new ConcurrentLinkedDeque<>();
  private final Set<RedisConnection> open = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  RedisNode(Server server, RedisLogin login, Executor background, Runnable onDoubt) {
    this.server = server;
    this.login = login;
    this.background = background;
    this.onDoubt = onDoubt;
  }

  public Server server() {
    return server;
  }

  /**
   * Lends a connection until the deadline, which limits both this call and the commands after it.
   *
   * @throws FootfallException if there is none in time
   */
  public RedisConnection borrow(Deadline deadline) {
    awaitTurn(deadline);
    RedisConnection connection = idle.pollFirst();
    if (connection == null) {
      connection = connect(deadline);
    }
    try {
      connection.lend(deadline);
      return connection;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private void awaitTurn(Deadline deadline) {
    try {
      if (!loans.tryAcquire()
          && !loans.tryAcquire(deadline.left().toNanos(), TimeUnit.NANOSECONDS)) {
        throw new FootfallException(
            "All %d connections to Redis at %s are busy.".formatted(MAX_CONNECTIONS, server));
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private RedisConnection connect(Deadline deadline) {
    CompletableFuture<RedisConnection> attempt =
        CompletableFuture.supplyAsync(
            () -> {
              RedisConnection connection = login.connect(this);
              open.add(connection);
              return connection;
            },
            background);
    try {
      return await(attempt, deadline, server);
    } catch (RuntimeException e) {
      var unused =
          attempt.whenComplete(
              (late, failure) -> {
                if (failure == null) {
                  takeBack(late);
                } else {
                  loans.release();
                  doubt();
                }
              });
      throw e;
    }
  }

  void takeBack(RedisConnection connection) {
    if (connection.isBroken()) {
      discard(connection);

      doubt();
    } else if (connection.isAborted()) {
      discard(connection);
    } else {
      idle.addFirst(connection);
      if (closed) {
        discardIdle();
      }
    }
    loans.release();
  }

  /** Reports that this server may no longer be the primary of its slots. */
  void doubt() {
    onDoubt.run();
  }

  void abortOverdue() {
    open.forEach(RedisConnection::abortIfOverdue);
  }

  void discardIdle() {
    for (RedisConnection each = idle.pollFirst(); each != null; each = idle.pollFirst()) {
      discard(each);
    }
  }

  void close() {
    closed = true;
    open.forEach(this::discard);
  }

  private void discard(RedisConnection connection) {
    open.remove(connection);
    connection.abort();
  }

  static <T> T await(CompletableFuture<T> result, Deadline deadline, Object address) {
    try {
      return result.get(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException e) {
      throw new FootfallException(
          String.valueOf(Objects.requireNonNull(e.getCause()).getMessage()), e);
    } catch (TimeoutException e) {
      throw new FootfallException("Redis at " + address + " did not answer in time.", e);
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static FootfallException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new FootfallException("Interrupted while waiting for Redis.", cause);
  }
}
