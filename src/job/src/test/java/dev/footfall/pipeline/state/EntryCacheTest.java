package dev.footfall.pipeline.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntryCacheTest {
  private static final int LIMIT = 20_000;

  @ParameterizedTest
  @ValueSource(ints = {10, 3_000})
  void holdsExactlyWhatItHasNotEvictedAndStaysWithinItsLimit(int largestValue) {
    Map<String, byte[]> held = new HashMap<>();
    EntryCache cache =
        new EntryCache(LIMIT, entry -> assertThat(held.remove(entry.name)).isSameAs(entry.value));
    Random random = new Random(1);
    int hits = 0;

    for (int i = 0; i < 5_000; i++) {
      // "Aa" and "BB" have the same hash.
      String name = (random.nextBoolean() ? "Aa" : "BB") + random.nextInt(100);
      EntryCache.Entry entry = cache.get(name);
      assertThat(entry == null ? null : entry.value).isSameAs(held.get(name));
      hits += entry == null ? 0 : 1;

      byte[] value = new byte[random.nextInt(largestValue)];
      cache.set(entry == null ? cache.add("", name) : entry, value);
      held.put(name, value);
      assertThat(held.values().stream().mapToInt(bytes -> bytes.length).sum()).isLessThan(LIMIT);
    }
    assertThat(hits).isBetween(100, 4_000);
  }
}
