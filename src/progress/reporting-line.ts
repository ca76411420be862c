export const DEFAULT_PROGRESS_FILE = 'slurm-%j.progress';

const PLACEHOLDERS: Record<string, string> = {
  '%j': 'SLURM_JOB_ID',
  '%A': 'SLURM_ARRAY_JOB_ID',
  '%a': 'SLURM_ARRAY_TASK_ID',
  '%u': 'USER',
  '%x': 'SLURM_JOB_NAME',
};

/** The line that makes a job write the file that the exporter looks for. */
export function reportingLine(pattern: string = DEFAULT_PROGRESS_FILE): string {
  const path = pattern
    .replace(/["$`\\]/g, '\\$&')
    .replace(/(%[jAaux])(\w?)/g, (_, key: string, next: string) =>
      next ? `\${${PLACEHOLDERS[key]}}${next}` : `$${PLACEHOLDERS[key]}`,
    );
  return `echo "$done/$total" > "${path}"`;
}
