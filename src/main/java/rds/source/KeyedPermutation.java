package rds.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Digests and shuffles that nobody can repeat or reverse without the key. For one thread. */
final class KeyedPermutation {
  private static final int ROUNDS = 10;

  /** Among more numbers than this, digests are as good as a shuffle: no two will ever meet. */
  private static final int SHUFFLED_BITS = 100;

  private final Mac mac;
  private final Cipher aes;
  private final ByteBuffer block = ByteBuffer.allocate(16);
  private final ByteBuffer encrypted = ByteBuffer.allocate(16);

  KeyedPermutation(byte[] key) {
    try {
      mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      aes = Cipher.getInstance("AES/ECB/NoPadding");
      aes.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(digest("rounds", "", 32), "AES"));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** So many bytes, which have nothing in common with those for another purpose or text. */
  byte[] digest(String purpose, String text, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      byte[] part = mac.doFinal((bytes.position() + purpose + "\n" + text).getBytes(UTF_8));
      bytes.put(part, 0, Math.min(part.length, bytes.remaining()));
    }
    return bytes.array();
  }

  /** A number below {@code size}, made from a digest. */
  BigInteger below(BigInteger size, String purpose, String text) {
    return new BigInteger(1, digest(purpose, text, size.bitLength() / 8 + 9)).mod(size);
  }

  /**
   * Shuffles the numbers below {@code size} into a circle, and gives the one after this. So no two
   * get the same, and none gets itself.
   *
   * @param domain tells apart the sets that such numbers count
   */
  BigInteger next(BigInteger number, BigInteger size, String domain) {
    if (size.bitLength() > SHUFFLED_BITS) {
      return below(size, domain, number.toString());
    }
    long tweak = Hashing.xxh3_64().hashCharsToLong(domain);
    BigInteger place = shuffle(number, size, tweak, true);
    return shuffle(place.add(BigInteger.ONE).mod(size), size, tweak, false);
  }

  /** A Feistel network on the next square, repeated until the result is in range. */
  private BigInteger shuffle(BigInteger number, BigInteger size, long tweak, boolean forwards) {
    long side = (long) Math.sqrt(size.doubleValue()) + 2;
    BigInteger wide = BigInteger.valueOf(side);
    BigInteger[] parts = number.divideAndRemainder(wide);
    long[] halves = {parts[0].longValue(), parts[1].longValue()};
    BigInteger result;
    do {
      for (int i = 0; i < ROUNDS; i++) {
        int round = forwards ? i : ROUNDS - 1 - i;
        long shift = encrypt(tweak, round, halves[1 - round % 2]) % side;
        halves[round % 2] = Math.floorMod(halves[round % 2] + (forwards ? shift : -shift), side);
      }
      result = BigInteger.valueOf(halves[0]).multiply(wide).add(BigInteger.valueOf(halves[1]));
    } while (result.compareTo(size) >= 0);
    return result;
  }

  private long encrypt(long tweak, int round, long half) {
    block.putLong(0, tweak).putLong(Long.BYTES, half * ROUNDS + round);
    try {
      aes.update(block.array(), 0, block.capacity(), encrypted.array());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return encrypted.getLong(0) >>> 1;
  }
}
