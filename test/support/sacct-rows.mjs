/** A job that completed at `end` after 10 minutes, as Slurm 22.05 prints it: its own row, then those of its steps. */
export function finished(id, end, fields = {}, steps = [{}]) {
  const shared = {
    Start: end - 600,
    End: end,
    ElapsedRaw: 600,
    NCPUS: 2,
    NNodes: 1,
    State: 'COMPLETED',
    ExitCode: '0:0',
  };
  const job = {
    ...{ ...shared, JobIDRaw: id, JobID: id, User: 'user1', UID: 1001, Account: 'lab', Partition: 'cpu' },
    ...{ Priority: 10_000, Submit: end - 700, Eligible: end - 660, TimelimitRaw: 60, TotalCPU: '15:00.000' },
    ...{ ReqMem: '1000M', ReqTRES: 'cpu=2,mem=1000M,node=1', AllocTRES: 'cpu=2,mem=1000M,node=1', JobName: 'train' },
    ...fields,
  };
  const stepRow = ({ step = 'batch', mib = 250, ...more }) => ({
    ...{ ...shared, JobIDRaw: `${id}.${step}`, JobID: `${job.JobID}.${step}`, JobName: step, NTasks: 1 },
    ...{ MaxRSS: mib * 2 ** 20, TRESUsageInTot: `cpu=00:15:00,energy=0,mem=${mib * 2 ** 20}` },
    ...more,
  });
  return [job, ...steps.map(stepRow)];
}

export function windowOf(args) {
  return ['-S', '-E'].map((flag) => Number(args[args.indexOf(flag) + 1].replace('uts', '')));
}

/** What sacct prints of these jobs when it is given `args`. */
export function sacctText(jobs, args) {
  const [from, to] = windowOf(args);
  const fields = args[args.indexOf('-o') + 1].split(',');
  const delimiter = args.find((arg) => arg.startsWith('--delimiter=')).split('=')[1];
  return jobs
    .filter(([{ End }]) => !(End < from || End > to))
    .flat()
    .map((row) => `${fields.map((field) => `${row[field] ?? ''}${delimiter}`).join('')}\n`)
    .join('');
}
