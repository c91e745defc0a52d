import com.sun.management.OperatingSystemMXBean;
import com.yahoo.labs.samoa.instances.Instance;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import moa.classifiers.Classifier;
import moa.options.ClassOption;
import moa.streams.ArffFileStream;

/**
 * Takes MOA's learners through steps. A step is a row's number to learn it, or the number's
 * complement to predict it. One JVM serves many jobs, so that their code is already compiled.
 *
 * <p>A job is a line of a learner, a seed, an ARFF file, a file of timed steps, one of final steps
 * and a limit of CPU seconds, parted by tabs. The answer is a line of CPU seconds, wall seconds
 * and each prediction's votes, of which there are none if the limit was passed.
 */
public final class Moa {
  private final ArffFileStream stream;
  private final List<Instance> rows = new ArrayList<>();
  private final List<double[]> votes = new ArrayList<>();

  private Moa(String path) {
    stream = new ArffFileStream(path, -1);
    while (stream.hasMoreInstances()) {
      rows.add(stream.nextInstance().getData());
    }
  }

  public static void main(String[] args) throws Exception {
    PrintStream answers = System.out;
    System.setOut(new PrintStream(OutputStream.nullOutputStream())); // some learners chatter
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = jobs.readLine()) != null; ) {
      String[] job = line.split("\t");
      System.gc();
      Files.writeString(Path.of("/proc/self/clear_refs"), "5"); // resets the peak of memory
      answers.println(new Moa(job[2]).run(job));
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
    boolean finished = take(learner, steps, cpu + Double.parseDouble(job[5]));
    StringBuilder answer = new StringBuilder();
    answer.append(cpuSeconds() - cpu).append(' ').append((System.nanoTime() - wall) / 1e9);
    if (finished) {
      take(learner, steps(job[4]), Double.POSITIVE_INFINITY);
      for (double[] row : votes) {
        answer.append(' ').append(Arrays.toString(row).replace(" ", ""));
      }
    }
    return answer.toString();
  }

  private boolean take(Classifier learner, int[] steps, double deadline) {
    for (int step : steps) {
      if (step % 100 == 0 && cpuSeconds() > deadline) {
        return false;
      }
      if (step >= 0) {
        learner.trainOnInstance(rows.get(step));
        continue;
      }
      Instance row = rows.get(~step).copy();
      row.setClassValue(0); // hides the label
      votes.add(learner.getVotesForInstance(row).clone());
    }
    return true;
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
