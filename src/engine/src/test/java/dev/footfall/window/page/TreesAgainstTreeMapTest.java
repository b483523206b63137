package dev.footfall.window.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.CountingStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/**
 * Applies the same random changes to the B+ trees of one page set and to TreeMaps, and compares
 * every kind of read. The test writes keys and values in hex, which sorts as unsigned bytes do.
 */
class TreesAgainstTreeMapTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final int TREES = 3;

  @Property(tries = 30, seed = "17", shrinking = ShrinkingMode.OFF)
  void treesAnswerAsTreeMapsDo(@ForAll long seed) {
    Random random = new Random(seed);
    Trees trees = new Trees();
    List<NavigableMap<String, String>> maps = new ArrayList<>();
    for (int tree = 0; tree < TREES; tree++) {
      maps.add(new TreeMap<>());
    }
    // The trees grow in the first rounds and shrink in the last ones.
    for (int putPercent : new int[] {95, 80, 50, 20, 5}) {
      trees.reopen(16 << random.nextInt(6), random.nextBoolean() ? 0 : 1 << random.nextInt(20));
      for (int step = 0; step < 400; step++) {
        int tree = Math.min(random.nextInt(TREES), random.nextInt(TREES));
        change(trees, tree, maps.get(tree), random.nextInt(100) < putPercent, random);
        if (step % 20 == 0) {
          compare(trees, tree, maps.get(tree), random);
        }
      }
    }
  }

  @Example
  void removingEveryEntryFreesEveryPage() {
    Trees trees = filled(2_000);
    assertThat(trees.store.size()).isGreaterThan(100);

    for (int i = 0; i < 2_000; i++) {
      trees.remove(0, key(i * 7 % 2_000));
    }
    trees.cache.flush();

    assertThat(trees.store.size()).isZero();
    assertThat(trees.pageSet.root().isEmpty()).isTrue();
  }

  @Example
  void clearingATreeFreesItsPagesAndLeavesTheOtherTrees() {
    Trees trees = filled(2_000);
    trees.put(1, "aa", "07");

    trees.writer.clear(trees.pageSet, 0);
    trees.cache.flush();

    assertThat(trees.store.size()).isZero();
    assertThat(trees.scan(0, "", 9)).isEmpty();
    assertThat(trees.scan(1, "", 9)).containsExactly(Map.entry("aa", "07"));
  }

  @Example
  void aSummaryAfterOneChangeReadsOnlyAFewPages() {
    Trees trees = filled(2_000);
    assertThat(trees.total(0, "")).isEqualTo(2_000);
    trees.reopen(64, 1 << 20);

    trees.put(0, key(1_234), "05");

    assertThat(trees.total(0, "")).isEqualTo(2_004);
    // The entries alone take 10,000 bytes.
    assertThat(trees.store.bytesMoved()).isLessThan(500);
  }

  @Example
  void aResumedChangeIsKeptThoughItsPageWasEvicted() {
    Trees trees = filled(2_000);
    trees.reopen(64, 0);
    trees.writer.find(trees.pageSet, 0, bytes(key(1_234)));
    trees.cache.trim();

    trees.writer.resume(0, bytes(key(1_234)));
    trees.writer.put(bytes(key(1_234)), bytes("05"));

    assertThat(trees.scan(0, key(1_234), 1)).containsExactly(Map.entry(key(1_234), "05"));
  }

  private static void change(
      Trees trees, int tree, NavigableMap<String, String> map, boolean put, Random random) {
    String key = randomKey(random);
    if (put) {
      String value = "%02x".formatted(1 + random.nextInt(5)) + padding(random);
      assertThat(trees.put(tree, key, value)).isEqualTo(map.put(key, value));
    } else if (!map.isEmpty()) {
      String present = map.ceilingKey(key) == null ? map.firstKey() : map.ceilingKey(key);
      assertThat(trees.remove(tree, present)).isEqualTo(map.remove(present));
    }
  }

  private static void compare(
      Trees trees, int tree, NavigableMap<String, String> map, Random random) {
    TreeReader reader = trees.reader;
    PageSet pageSet = trees.pageSet;
    assertThat(trees.scan(tree, "", Integer.MAX_VALUE)).isEqualTo(List.copyOf(map.entrySet()));
    assertThat(hex(reader.firstKey(pageSet, tree))).isEqualTo(map.ceilingKey(""));
    assertThat(hex(reader.lastKey(pageSet, tree))).isEqualTo(map.isEmpty() ? null : map.lastKey());
    for (int i = 0; i < 5; i++) {
      String from = randomKey(random);
      byte[] below = reader.keyBelow(pageSet, tree, bytes(from));
      assertThat(below == null ? null : HEX.formatHex(below)).isEqualTo(map.lowerKey(from));
      assertThat(trees.scan(tree, from, 7))
          .isEqualTo(map.tailMap(from).entrySet().stream().limit(7).toList());
      assertThat(trees.total(tree, from))
          .isEqualTo(map.tailMap(from).values().stream().mapToInt(value -> count(value)).sum());
    }
    List<String> ranked = new ArrayList<>();
    map.forEach((key, value) -> ranked.addAll(Collections.nCopies(count(value), key)));
    for (int rank = random.nextInt(9); rank < ranked.size(); rank += 1 + random.nextInt(200)) {
      assertThat(
              HEX.formatHex(reader.entryAtRank(pageSet, tree, rank, Total::new, t -> t.sum).key()))
          .isEqualTo(ranked.get(rank));
    }
  }

  /** Keys often repeat, are often prefixes of one another, and have bytes on both sides of 0x80. */
  private static String randomKey(Random random) {
    StringBuilder key = new StringBuilder();
    for (int length = 1 + random.nextInt(5); length > 0; length--) {
      key.append(List.of("00", "01", "7f", "80", "ff").get(random.nextInt(5)));
    }
    return key + padding(random);
  }

  /** Occasionally returns so many bytes that a key's or value's length takes two bytes. */
  private static String padding(Random random) {
    return random.nextInt(40) == 0 ? "ab".repeat(120 + random.nextInt(20)) : "";
  }

  private static Trees filled(int entries) {
    Trees trees = new Trees();
    trees.reopen(64, 1 << 20);
    for (int i = 0; i < entries; i++) {
      trees.put(0, key(i), "01");
    }
    trees.reopen(64, 1 << 20);
    return trees;
  }

  private static String key(int number) {
    return HEX.toHexDigits((short) number);
  }

  private static int count(String value) {
    return HexFormat.fromHexDigits(value, 0, 2);
  }

  private static ByteWriter bytes(String hex) {
    return new ByteWriter().write(HEX.parseHex(hex));
  }

  private static String hex(ByteReader bytes) {
    return bytes == null ? null : HEX.formatHex(bytes.readRest());
  }

  /** Adds up the first byte of each value. */
  private static final class Total implements Summary {
    long sum;

    @Override
    public void addEntry(ByteReader key, ByteReader value) {
      sum += value.read();
    }

    @Override
    public void addSummary(ByteReader summary) {
      sum += summary.readUnsigned();
    }

    @Override
    public void write(ByteWriter out) {
      out.writeUnsigned(sum);
    }

    @Override
    public Summary newEmpty() {
      return new Total();
    }
  }

  /** The trees under test, behind methods that work as those of a map do. */
  private static final class Trees {
    final PageSet pageSet = new PageSet("k", new PageBuffer(new byte[0], new int[TREES]), 0);
    CountingStore store = new CountingStore();
    PageCache cache = new PageCache(store, 64, () -> 0);
    TreeReader reader;
    TreeWriter writer;

    /** Flushes the cache and starts with an empty one, so that pages must come from the store. */
    void reopen(int pageBytes, long cacheBytes) {
      cache.flush();
      store = store.copy();
      cache = new PageCache(store, pageBytes, () -> cacheBytes);
      reader = new TreeReader(cache);
      writer = new TreeWriter(cache);
    }

    String put(int tree, String key, String value) {
      String previous = hex(writer.find(pageSet, tree, bytes(key)));
      writer.put(bytes(key), bytes(value));
      return previous;
    }

    String remove(int tree, String key) {
      String previous = hex(writer.find(pageSet, tree, bytes(key)));
      writer.remove();
      return previous;
    }

    List<Map.Entry<String, String>> scan(int tree, String from, int limit) {
      return reader.scan(pageSet, tree, from.isEmpty() ? null : bytes(from), limit).stream()
          .map(entry -> Map.entry(HEX.formatHex(entry.key()), HEX.formatHex(entry.value())))
          .toList();
    }

    long total(int tree, String from) {
      Total total = new Total();
      reader.summarize(pageSet, tree, from.isEmpty() ? null : bytes(from), total);
      return total.sum;
    }
  }
}
