import com.sun.management.OperatingSystemMXBean;
import com.yahoo.labs.samoa.instances.Instance;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;
import moa.streams.ArffFileStream;

/**
 * Takes MOA's learners through steps. A step is a row's number to learn it, or the number's
 * complement to predict it. One JVM serves many jobs, so that their code is already compiled.
 *
 * <p>A job is a line of a learner, a seed, an ARFF file, a file of timed steps and one of final
 * steps, parted by tabs. The answer is a line of CPU seconds, wall seconds and the predictions.
 */
public final class Moa {
  private final ArffFileStream stream;
  private final List<Instance> rows = new ArrayList<>();
  private final StringBuilder guesses = new StringBuilder();

  private Moa(String path) {
    stream = new ArffFileStream(path, -1);
    while (stream.hasMoreInstances()) {
      rows.add(stream.nextInstance().getData());
    }
  }

  public static void main(String[] args) throws Exception {
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = jobs.readLine()) != null; ) {
      String[] job = line.split("\t");
      System.gc();
      Files.writeString(Path.of("/proc/self/clear_refs"), "5"); // resets the peak of memory
      System.out.println(new Moa(job[2]).run(job));
    }
  }

  private String run(String[] job) throws Exception {
    Classifier learner = (Classifier) ClassOption.cliStringToObject(job[0], Classifier.class, null);
    learner.setRandomSeed(Integer.parseInt(job[1]));
    learner.prepareForUse();
    learner.setModelContext(stream.getHeader());

    int[] steps = steps(job[3]);
    double cpu = cpuSeconds();
    long wall = System.nanoTime();
    take(learner, steps);
    String times = (cpuSeconds() - cpu) + " " + (System.nanoTime() - wall) / 1e9;
    take(learner, steps(job[4]));
    return times + guesses;
  }

  private void take(Classifier learner, int[] steps) {
    for (int step : steps) {
      if (step >= 0) {
        learner.trainOnInstance(rows.get(step));
        continue;
      }
      Instance row = rows.get(~step).copy();
      row.setClassValue(0); // hides the label
      double[] votes = learner.getVotesForInstance(row);
      double guess = row.classAttribute().isNominal() ? Utils.maxIndex(votes) : votes[0];
      guesses.append(' ').append(guess);
    }
  }

  private static int[] steps(String path) throws Exception {
    return Files.readAllLines(Path.of(path)).stream().mapToInt(Integer::parseInt).toArray();
  }

  private static double cpuSeconds() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getProcessCpuTime()
        / 1e9;
  }
}
