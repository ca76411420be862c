/*! Includes Preact, (c) Jason Miller, under the MIT licence. */
import { h, render } from 'preact';
import { find } from './dom.js';
import { JOB_ID } from './page/address.js';
import { JobPage } from './page/job/job-page.js';
import { ListPage } from './page/list/list-page.js';

render(JOB_ID === undefined ? h(ListPage, null) : h(JobPage, { id: JOB_ID }), find('#page'));
